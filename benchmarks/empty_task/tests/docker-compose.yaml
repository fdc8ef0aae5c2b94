services:
  main: {init: true}

services:
  main: {init: true}
  sidecar: {image: fsbench-benchmark-empty, init: true, command: [sleep, infinity]}

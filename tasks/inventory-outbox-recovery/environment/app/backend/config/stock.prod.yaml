stock:
  alongside: [trunking.gate]
  gate: {feed: arrivals, paper: top-up}

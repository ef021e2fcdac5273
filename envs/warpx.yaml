channels: [conda-forge]
dependencies:
  - warpx=26.10

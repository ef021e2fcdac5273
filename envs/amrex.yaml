channels: [conda-forge]
dependencies:
  - amrex=26.10=nompi_dp*

channels: [conda-forge]
dependencies:
  - lammps=2025.07.22=cpu*mpi_openmpi*
  - cxx-compiler # Its mpicxx needs one, and leads to the launcher of its MPI.

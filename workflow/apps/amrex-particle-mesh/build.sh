# Compiles the driver against the AMReX under prefix/. The argument says whether runs need MPI.
set -eo pipefail
prefix=$(cd -P prefix && pwd)
config=$(cat "$prefix"/include/AMReX_Config*.H)
compiler=$CXX
if grep -q '^#define AMREX_USE_MPI' <<<"$config"; then
    compiler=$MPICXX
elif [ "$1" = true ]; then
    echo "error: the AMReX in $prefix has no MPI, so it cannot run on more than one rank"
    exit 1
fi
for lib in "$prefix"/lib64 "$prefix"/lib; do
    compgen -G "$lib/libamrex_3d.*" >/dev/null && break
done
mkdir -p common && cp random.hpp common/
# The prefix's own libstdc++ may be newer than the compiler's. shim/ is searched last.
"$compiler" $CXXFLAGS -std=c++20 -fopenmp -DAMREX_SPACEDIM=3 -isystem "$prefix/include" \
    -idirafter shim driver.cpp -o driver -L"$lib" -Wl,-rpath,"$lib" -lamrex_3d

# Checks that a WarpX has MPI if runs need it: PROGRAM true|false.
mapfile -t libraries < <(ldd "$1" | sed -n 's/.* => \(.*lib\(amrex\|warpx\).*\) (0x.*/\1/p')
if [ "$2" = true ] && ! grep -aq 'MPI initialized with' "$1" "${libraries[@]}"; then
    echo "error: this WarpX has no MPI, so it cannot run on more than one rank"
    exit 1
fi

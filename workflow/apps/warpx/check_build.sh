# Checks that a WarpX is there, and that it has MPI if runs need it: PROGRAM true|false.
if [ ! -x "$1" ]; then
    echo "error: there is no program $(realpath -m "$1"); the parameter 'program' names it"
    exit 1
fi
mapfile -t libraries < <(ldd "$1" | sed -n 's/.* => \(.*lib\(amrex\|warpx\).*\) (0x.*/\1/p')
if [ "$2" = true ] && ! grep -aq 'MPI initialized with' "$1" "${libraries[@]}"; then
    echo "error: this WarpX has no MPI, so it cannot run on more than one rank"
    exit 1
fi

# The whole build of a code that the user supplies: checks that the program $1 is there.
if [ ! -f "$1" ] || [ ! -x "$1" ]; then
    echo "error: there is no program $(realpath -m "$1"); the toolchain's 'provides' and the" \
        "parameter 'program' name it"
    exit 1
fi

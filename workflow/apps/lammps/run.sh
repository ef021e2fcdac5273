# One rank of LAMMPS. It turns the app's parameters into options, and variables for in.crystal.
program=$1 suffix=$2 precision=$3 threads=$4 gpus=$5 potential=$6 table=$7 skin=$8 rebuild=$9
copies=${10}

case $suffix in
none | opt)
    [ "$threads" = 1 ] || { echo "error: threads need the suffix omp, intel or kk" && exit 2; }
    options=()
    ;;
omp) options=(-pk omp "$threads") ;;
intel)
    declare -A modes=([fp64]=double [mixed]=mixed [fp32]=single)
    options=(-pk intel 0 omp "$threads" mode "${modes[$precision]}")
    ;;
kk) if [ "$gpus" = 0 ]; then options=(-k on t "$threads"); else options=(-k on g "$gpus"); fi ;;
esac
[ "$suffix" = none ] || options+=(-sf "$suffix" -var suffixed "lj/cut/$suffix")

declare -A skins=([lj]=0.3 [eam]=1) rebuilds=([lj]=20 [eam]=moved)
[ "$skin" != auto ] || skin=${skins[$potential]}
[ "$rebuild" != auto ] || rebuild=${rebuilds[$potential]}
[ "$rebuild" = moved ] || options+=(-var every "$rebuild" -var check no)

# Weak scaling stacks cubes as md does: as compactly as it can.
least=$((copies + 3))
for ((x = 1; x * x * x <= copies; ++x)); do
    for ((y = x; x * y * y <= copies; ++y)); do
        z=$((copies / x / y))
        if ((x * y * z == copies && x + y + z < least)); then
            least=$((x + y + z)) stack=(-var nx "$x" -var ny "$y" -var nz "$z")
        fi
    done
done

if [ "$table" != sutton-chen ]; then # Only the first rank of LAMMPS reads files.
    [ "$BENCHSWEEP_RANK" != 0 ] || ./write_table "$table" given || exit
    table=given
fi
exec "$program" -in in.crystal -log none -nocite -var potential "$potential" -var table "$table" \
    -var skin "$skin" "${stack[@]}" "${options[@]}"

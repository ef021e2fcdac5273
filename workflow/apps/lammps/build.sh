# SUFFIX PRECISION BACKEND: refuses what cannot run, before a job waits for it. Then writes the
# table that md runs by default, and keeps the tool for other tables.
set -eo pipefail
[ "$2" = fp64 ] || [ "$1" = intel ] || { echo "error: $2 needs the suffix intel" && exit 2; }
[ "$3" = cpu ] || [ "$1" = kk ] || { echo "error: GPUs need the suffix kk" && exit 2; }

mkdir common md
mv errors.hpp common
mv eam_table.hpp md
"$CXX" -std=c++17 -I. write_table.cpp eam_file.cpp sutton_chen.cpp -o write_table
./write_table sutton-chen sutton-chen
rm -r common md ./*.cpp

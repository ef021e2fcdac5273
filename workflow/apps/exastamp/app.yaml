description: exaStamp, or another exaNBody code, on an input of your own
package: {name: exastamp}
sources: ../require_program.sh
build: bash require_program.sh prefix/bin/{program}
run: |
  if [ {backend} = cpu ]; then without_gpu=true; else without_gpu=false; fi
  $BENCHSWEEP_PROFILER prefix/bin/{program} {input} --profiling-summary true \
    --omp_num_threads {threads} --nogpu $without_gpu
executable: prefix/bin/{program}
backends: [cpu, cuda]
params:
  input: {file: true, help: an .msp file}
  program: {default: exaStamp, help: the executable under the prefix's bin/}
parser: exastamp
headline: total_time

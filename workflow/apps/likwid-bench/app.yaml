description: The installed likwid-bench, on the working sets of memspeed
run: '"$BENCHSWEEP_PYTHON" run_likwid.py --threads {threads}'
executable: likwid-bench
parallel: openmp
parser: benchsweep
headline: [update_bandwidth, fp64_peak]
metrics:
  read_bandwidth: {title: Read, unit: GB/s, better: higher, scope: memory/node}
  update_bandwidth: {title: Update, unit: GB/s, better: higher, scope: memory/node}
  copy_bandwidth: {title: Copy, unit: GB/s, better: higher, scope: memory/node}
  fp64_peak: {title: Peak fp64, unit: GFLOP/s, better: higher, scope: node}
  fp32_peak: {title: Peak fp32, unit: GFLOP/s, better: higher, scope: node}

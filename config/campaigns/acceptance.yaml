# Screen every node, and the network between pairs of nodes.
campaign: acceptance
site: example-cpu
repeats: 3
time_limit: 2m
queue_deadline: 4h
benchmarks:
  - app: lbm
    each_node: true
    params: {size: {cache: 4x}, steps: 100}
  - app: lbm # So small that the halos take most of the time.
    each_pair: true
    threads: 1
    params: {size: 64, steps: 5000}

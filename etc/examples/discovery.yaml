# GPU nodes that are never shared: every job, batch or interactive, gets whole nodes and their GPUs.
# Nobody has to remember --exclusive.
#
# `burro-sandbox shell --policy discovery.yaml` starts 3 nodes in place of the site's 32:
#   NodeName=gpu[1-3] CPUs=32 RealMemory=128000 Gres=gpu:1

partitions:
  par-gpu:
    nodes: all
    whole_nodes: true
    max_time: 24h

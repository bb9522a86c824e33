# Four nodes for GPU jobs only: each job has exactly one GPU, on one node.
#
# `burro-sandbox shell --policy fermi.yaml` starts these nodes, which a site has in its slurm.conf:
#   NodeName=fermi[1-4] CPUs=8 RealMemory=24000 Gres=gpu:2

partitions:
  fermi:
    nodes: all
    gpu_required: true
    max_gpus: 1
    max_nodes: 1

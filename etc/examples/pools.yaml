# Two projects, each with a node of its own that the others may use, beside an ordinary partition.
#
# `burro-sandbox shell --policy pools.yaml` starts these nodes, which a site has in its slurm.conf:
#   NodeName=ws[1-2] CPUs=8 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=24000 Gres=gpu:2
#   NodeName=node1 CPUs=4 RealMemory=8000
#   NodeName=node2 CPUs=16 RealMemory=64000

profile: open-project
pools:
  optics:
    node: {name: ws1}
    project: {groups: [project]}
  genomes:
    node: {name: ws2}
    project: {groups: [users]}
    memory: {default_per_cpu: 500M, external_share: 25%}

partitions:
  compute:
    nodes: node[1-2]
    max_time: 3d

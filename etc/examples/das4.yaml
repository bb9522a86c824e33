# A cluster of mixed nodes. Jobs ask for a GPU by model (--gres=gpu:gtx480) or for any (--gres=gpu),
# and for a special node by feature (-C bigmem). Plain jobs fill the plain nodes first.
#
# `burro-sandbox shell --policy das4.yaml` starts these nodes, which a site has in its slurm.conf:
#   NodeName=node[1-5] CPUs=8 RealMemory=24000
#   NodeName=node6 CPUs=12 RealMemory=24000
#   NodeName=node7 CPUs=48 RealMemory=128000

nodes:
  node1: {gpus: gtx480}
  node2: {gpus: c2050}
  node6: {features: [sixcore]}
  node7: {features: [bigmem, magnycours]}

partitions:
  defq:
    nodes: all
    default_time: 15m

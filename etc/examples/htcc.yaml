# A cluster for many small jobs. Interactive jobs go to the submit node by themselves, and a user's
# fourth waits, because each holds a Matlab licence.
#
# `burro-sandbox shell --policy htcc.yaml` starts these nodes, which a site has in its slurm.conf:
#   NodeName=submit CPUs=8 RealMemory=64000
#   NodeName=node[1-2] CPUs=16 RealMemory=128000

partitions:
  batch:
    nodes: node[1-2]
    takes: batch
  interactive:
    nodes: submit
    takes: interactive
    max_jobs_per_user: 3

queue:
  max_array: 10000
memory:
  max_per_process: 32G
disks:
  quotas: {/public: 200G}
  expire: {/public: 30d}  # `burroctl expired` lists what would go

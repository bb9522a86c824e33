#   NodeName=burro CPUs=256 RealMemory=1000000 Gres=gpu:2
profile: open-project
project:
  groups: [project]

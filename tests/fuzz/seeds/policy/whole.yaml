# The burro in room 214
version: 1
profile: open-project
pool: lab
help: "Ask José: help@example.org"
sharing: weighted
timeslice: 45s
admins: [root, '@wheel']
node:
  name: n1
  memory: 500G
  gpus: 4
project:
  groups: [project, visitors]
  heads:
    - ada
    - grace
batch:
  default_time: 1d 12h
  max_time: 2-00:00:00
  long_time: 7 days
interactive:
  partition: shell
  max_time: 08:00:00
  layers: 3
memory:
  enforce: true
  default_per_cpu: 1.5G
  external_share: 40%
weighted:
  member_share: 85%
  max_stretch: 4
gpu:
  reclaim_grace: 30s
mail:
  domains: [example.org]
  from: slurm@example.org
logins:
  cpu: 0.75
  memory: 8G
  open_gpus: all
reboots:
  window: off
disks:
  project: [/project*]
  external_share: 2 TB
  quotas: {/home: 50G}
cards:
  yellow_after: 10m

profile: open-project
project:
  groups: [project]
sharing: timeslice

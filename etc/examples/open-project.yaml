profile: open-project
project:
  groups: [project]

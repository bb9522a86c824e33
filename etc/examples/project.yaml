profile: project
project:
  heads: [member1]  # who may run `burroctl member add`

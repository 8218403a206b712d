# Scores the frozen programs on the held-out seeds.
settings: {programs: programs, skills: shipped}
arms:
  v1: {tasks: [libero_pro, robosuite]}
  paper: {tasks: libero_pro_long, protocol: paper}
grid:
  perception: [sim-masks, exemplar]

# Scores the frozen programs on the held-out seeds.
settings: {programs: programs, skills: shipped}
arms:
  LIBERO-Pro: {tasks: libero_pro}
  Robosuite: {tasks: robosuite}
  Long paper: {tasks: libero_pro_long, protocol: paper}
grid:
  perception: [sim-masks, exemplar]

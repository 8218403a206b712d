# library-size.yaml without a model, on the libraries that LIBERO-90 has already taught.
settings:
  tasks: libero_pro_long
  protocol: paper
  frozen_library: true
  checks: [heldout]
  search: {versions: 1, tuning_rounds: 0, rounds: 0}
arms:
  0 tasks: {skills: starter}
  25 tasks: {skills: libero-90-25}
  50 tasks: {skills: libero-90-50}
  90 tasks: {skills: libero-90-90}
differences:
  - "The agent is builtin, whose instruction grammar was written knowing these benchmarks. The paper's is a model."
  - "Every library holds the starter skills, which were written on LIBERO-Pro's development scenes."
  - "Perception is the simulator's masks. IK, grasps and planning are our own."

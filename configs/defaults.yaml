# Every default. A file given with --config overrides the keys that it names.

# The tasks of `aspire learn` when it is given none.
tasks:
  - libero_object_swap:9    # a carton, gripped across its top
  - libero_goal_task:4      # a plate, by its rim
  - libero_goal_task:8      # a bottle, by its neck
agent: builtin
skills: starter       # none, starter or a folder

protocol: v1          # v1 allows 1000 ticks; paper allows 4000 on LIBERO
start: seeded         # seeded, or saved: LIBERO's stored states, for seeds 1-50
perception: sim-masks
ik: mink
grasps: antipodal

# What runs when a program names a back end of ASPIRE v1.0's. The trace and run.json say so.
aliases:
  ik_solvers: {pyroki: mink, curobo: mink-restarts, curobo-integrated: mink-restarts}
  planners: {curobo: collision_free, curobo-integrated: collision_free}
  graspers: {contact-graspnet: antipodal}

# What one program may use in one episode.
limits:
  cpu_s: 5            # its own computing; time spent in tools is not counted
  wall_s: 600
  memory_mb: 1024
  output_characters: 200000   # for printing, and again for `result`
  calls: 50000
  calls_without_motion: 1000
  seccomp: true       # false lets programs reach files and the network

search:
  threshold: 0.8      # a task is done at this share of its development seeds
  versions: 8         # programs in the fix loop
  versions_per_failure: 3
  candidates: 8       # in each round of evolution, the incumbent among them
  parents: 3
  rounds: 5
  screening_seeds: 4  # a candidate must solve one of this many of the incumbent's failures to be run on all seeds

verifier:
  programs: 2
  seeds: 5            # the first development seeds
  successes: 4

# What is each skill worth? Every arm learns again without one, and without those that build on it.
settings:
  tasks: libero_goal_swap
leave_out: each

# The paper's main tables. It reports 72% on the 60 short tasks and 81% on Robosuite.
settings:
  agent: anthropic
  model.name: claude-opus-4-6
  skills: none
  protocol: paper
  budgets: {job: {dollars: 20}, task: {dollars: 60}, campaign: {dollars: 1200}}
  coordinator.tasks_at_once: 4
arms:
  object: {tasks: [libero_object_swap, libero_object_task]}
  goal: {tasks: [libero_goal_swap, libero_goal_task]}
  spatial: {tasks: [libero_spatial_swap, libero_spatial_task]}
  long: {tasks: libero_pro_long}
  robosuite: {tasks: robosuite}
differences:
  - "Only with --perception sam3 can the scores stand beside the published ones. The default is the simulator's masks."
  - "IK, grasps and planning are our own, in place of PyRoki, Contact-GraspNet and cuRobo."
  - "The agent is a tool-use loop with our prompts, and not a coding agent. Code enforces its seeds and budgets."
  - "Each arm begins with an empty library, and shares none with the others."
  - "The Robosuite tasks are set up as in v1.0, which the paper's were not. BEHAVIOR-1K is left out."

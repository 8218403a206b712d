# What do traces and evolution each add? The paper reports 14, 62 and 72%.
settings:
  agent: anthropic
  tasks: libero_pro_short
  skills: none
  protocol: paper
  budgets.campaign.dollars: 1500
  coordinator.tasks_at_once: 4
arms:
  no traces: {traces: false, search: {tuning_rounds: 0, rounds: 0}}
  traces: {search: {tuning_rounds: 0, rounds: 0}}
  traces and evolution: {}
differences:
  - "Only with --perception sam3 can the scores stand beside the published ones. The default is the simulator's masks."
  - "IK, grasps and planning are our own, in place of PyRoki, Contact-GraspNet and cuRobo."
  - "The agent is a tool-use loop with our prompts, and not a coding agent. Code enforces its seeds and budgets."
  - "Without traces, the agent still sees which seeds a program solves, and may look at a scene before it moves."

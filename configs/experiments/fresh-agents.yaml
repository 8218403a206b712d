# Does a frozen library help a newcomer? Each scene gets an agent of its own.
settings:
  agent: anthropic
  tasks: libero_goal_swap
  budgets: {task: {dollars: 250}, campaign: {dollars: 1000}}
  coordinator.tasks_at_once: 4
arms:
  learning: {skills: none, compared: false}
  empty library: {agent_per_seed: 2001-2025, skills: none}
  frozen library: {agent_per_seed: 2001-2025, skills_from: {arm: learning, after_tasks: 10}}
differences:
  - "Only with --perception sam3 can the scores stand beside the published ones. The default is the simulator's masks."
  - "IK, grasps and planning are our own, in place of PyRoki, Contact-GraspNet and cuRobo."
  - "The agent is a tool-use loop with our prompts, and not a coding agent. Code enforces its seeds and budgets."
  - "The published protocol is run on BEHAVIOR-1K. Its seeds here are 2001-2025, since no agent may see a held-out one."

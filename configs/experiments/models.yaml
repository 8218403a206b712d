# What does the model matter, and what does it cost? Each one needs an entry in `prices`.
settings:
  agent: anthropic
  tasks: libero_goal_swap
  skills: none
  budgets.campaign.dollars: 400
grid:
  model.name: [claude-opus-4-6, claude-sonnet-4-6]
repeats: 3
differences:
  - "Only with --perception sam3 can the scores stand beside the published ones. The default is the simulator's masks."
  - "IK, grasps and planning are our own, in place of PyRoki, Contact-GraspNet and cuRobo."
  - "The agent is a tool-use loop with our prompts, and not a coding agent. Code enforces its seeds and budgets."
  - "The paper compares twelve models. Those of other makers can be added as arms of the agent `external`."

# Do later skills mend earlier tasks? The paper reports 74.6 and 82.2% on Long, with Opus 5.
settings:
  agent: anthropic
  tasks: libero_pro_long
  skills: none
  protocol: paper
  budgets.campaign.dollars: 800
grid:
  coordinator.reruns: [false, true]
repeats: 3
differences:
  - "Only with --perception sam3 can the scores stand beside the published ones. The default is the simulator's masks."
  - "IK, grasps and planning are our own, in place of PyRoki, Contact-GraspNet and cuRobo."
  - "The agent is a tool-use loop with our prompts, and not a coding agent. Code enforces its seeds and budgets."
  - "The arms are separate runs. Reruns are chosen by development and unseen scores, and never by held-out ones."

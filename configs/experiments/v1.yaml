# The main table of ASPIRE v1.0. It reports 99% on the 80 LIBERO-Pro tasks and 97.3% on Robosuite, with Opus 5.5.
settings:
  agent: anthropic
  model.name: claude-opus-4-6
  protocol: v1
  budgets: {job: {dollars: 20}, task: {dollars: 60}, campaign: {dollars: 4800}}
  coordinator.tasks_at_once: 4
arms:
  libero-pro: {tasks: libero_pro}
  robosuite: {tasks: robosuite}
differences:
  - "Only with --perception sam3 can the scores stand beside the published ones. The default is the simulator's masks."
  - "IK, grasps and planning are our own, in place of PyRoki, Contact-GraspNet and cuRobo."
  - "The agent is a tool-use loop with our prompts, and not a coding agent. Code enforces its seeds and budgets."
  - "The model is Opus 4.6, whose price we know. For theirs, set model.name to claude-opus-5-5 and give its prices."
  - "The library begins as our starter skills, and not as their topic files. `aspire skills import` reads those."

# Does experience add up? The paper reports 4.7, 13.7, 21.5 and 30.5% on Long.
settings:
  agent: anthropic
  protocol: paper
  budgets.campaign.dollars: 2000
  coordinator.tasks_at_once: 4
arms:
  libero-90: {tasks: libero_90, skills: none, compared: false}
  0 tasks: &zero-shot
    skills_from: {arm: libero-90, after_tasks: 0}
    tasks: libero_pro_long
    frozen_library: true
    search: {versions: 1, tuning_rounds: 0, rounds: 0}
  25 tasks: {<<: *zero-shot, skills_from: {arm: libero-90, after_tasks: 25}}
  50 tasks: {<<: *zero-shot, skills_from: {arm: libero-90, after_tasks: 50}}
  90 tasks: {<<: *zero-shot, skills_from: {arm: libero-90, after_tasks: 90}}
differences:
  - "Only with --perception sam3 can the scores stand beside the published ones. The default is the simulator's masks."
  - "IK, grasps and planning are our own, in place of PyRoki, Contact-GraspNet and cuRobo."
  - "The agent is a tool-use loop with our prompts, and not a coding agent. Code enforces its seeds and budgets."
  - "Zero-shot means one program, never repaired. Its author may first look at development scenes, without moving."

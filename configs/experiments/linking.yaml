# Are skills better as code that programs call, or as guidance only, which is what the paper has?
settings:
  agent: anthropic
  tasks: libero_goal_swap
  budgets.campaign.dollars: 400
grid:
  linking: [false, true]
repeats: 3

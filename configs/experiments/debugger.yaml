# What the robot debugger owes to its profile, its playbooks and its memory, on the SPINE paper's twelve scenarios.
# Without playbooks, only a model can repair anything: add --agent builtin,anthropic.
settings:
  scenarios.names: [paper]
  scenarios.seeds: "1"
arms:
  whole: {}
  without-profile: {scenarios.profile: false}
  without-playbooks: {scenarios.playbooks: false}
  repeat: {scenarios.met_before: true}
  repeat-without-memory: {scenarios.met_before: true, scenarios.memory: false}
differences:
  - The robots are twins, the operator is simulated, and the workspaces are small samples without ROS.

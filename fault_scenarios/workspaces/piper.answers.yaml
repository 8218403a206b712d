# The operator's answers for the sample workspace beside this file.
checks:
  launch: {command: ["$python", -S, launch.py, --check]}
validation: {patience_s: 5}   # The simulated operator is quicker than a person.

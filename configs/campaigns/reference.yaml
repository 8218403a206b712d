# Finds the reference programs, on the library that libero-90.yaml gathered. Name the tasks on the command line.
agent: builtin,external
skills: shipped
checks: [unseen]    # The held-out seeds wait until every program is frozen.
search: {threshold: 0.98, extra_seeds: 100, versions: 10, versions_per_failure: 6, tuning_rounds: 0, rounds: 0}
coordinator: {tasks_at_once: 14, reruns: false}
budgets:
  job: {dollars: null}
  task: {dollars: null}
  campaign: {dollars: null}

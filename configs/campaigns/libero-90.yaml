# Gathers skills on LIBERO-90: `builtin` first, and a coding model where that falls short.
tasks: libero_90
agent: builtin,external
skills: starter
checks: []
search: {threshold: 0.9, versions: 8, versions_per_failure: 5, tuning_rounds: 0, rounds: 0}
coordinator: {tasks_at_once: 12, reruns: false}
budgets:
  job: {dollars: null}
  task: {dollars: null}
  campaign: {dollars: null}

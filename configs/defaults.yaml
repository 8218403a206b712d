# Every default. A file given with --config overrides the keys that it names.

# The tasks of `aspire learn` when it is given none.
tasks:
  - libero_object_swap:9    # a carton, gripped across its top
  - libero_goal_task:4      # a plate, by its rim
  - libero_goal_task:8      # a bottle, by its neck
agent: builtin        # builtin, anthropic, external, or a chain such as builtin,anthropic
skills: starter       # none, starter, shipped, a name in libraries.yaml, a folder, or a run's snapshot RUN@HASH
without_skills: []    # leaves these out of it, and all that build on them

protocol: v1          # v1 allows 1000 ticks; paper allows 4000 on LIBERO
start: seeded         # seeded, or saved: LIBERO's stored states, for seeds 1-50
perception: sim-masks # or, from pixels alone: exemplar, sam3, sam2
ik: mink
grasps: antipodal

# What `exemplar` knows: the benchmarks' objects (shipped), and the folders that `aspire teach` fills.
exemplars: [shipped, exemplars]
# For each provider that needs them: a name on the Hugging Face hub, or a folder.
weights: {sam3: facebook/sam3, sam2: facebook/sam2.1-hiera-large}

# What runs when a program names a back end of ASPIRE v1.0's. The trace and run.json say so.
aliases:
  ik_solvers: {pyroki: mink, curobo: mink-restarts, curobo-integrated: mink-restarts}
  planners: {curobo: collision_free, curobo-integrated: collision_free}
  graspers: {contact-graspnet: antipodal}

# What one program may use in one episode.
limits:
  cpu_s: 5            # its own computing; time spent in tools is not counted
  wall_s: 600
  memory_mb: 1024
  output_characters: 200000   # for printing, and again for `result`
  calls: 50000
  calls_without_motion: 1000
  seccomp: true       # false lets programs reach files and the network

search:
  threshold: 0.8      # a task is done at this share of its development seeds
  extra_seeds: 0      # so many more development seeds, from 1001 up, for finding rare failures
  versions: 8         # programs in the fix loop
  versions_per_failure: 3
  tuning_rounds: 1    # rounds that only move `tune` constants, before a model is paid for proposals
  candidates: 8       # in each round of evolution, the incumbent among them
  parents: 3
  rounds: 5
  early_dropping: true   # false runs every candidate on every seed

# The seeds on which a frozen program is scored, once. A run that only gathers skills needs neither.
checks: [unseen, heldout]

reporter:
  proposals: 4        # new skills and edits for each task
  programs: 3         # to try them out

verifier:
  programs: 2
  seeds: 5            # the first development seeds
  successes: 4

coordinator:
  order: gaps         # gaps: first what the library lacks and most tasks need. Or: given
  tasks_at_once: 1
  reruns: true        # weak tasks get one more try, if other tasks have since changed the library

# For ablations.
traces: true          # false: agents learn only which seeds were solved
linking: true         # false: skills are guidance only, and programs cannot import them
frozen_library: false # true: nothing is reported, verified or promoted
agent_per_seed: null  # seeds such as 2001-2025: a fresh agent works on each alone, and its last program is scored there
repeat: 0             # another number draws other tuned candidates, and makes another run

prompts: null         # a folder whose files replace those of the same name in aspire/agents/prompts

# For the agent `anthropic`.
model:
  name: claude-opus-4-6   # the paper's main model
  max_tokens: 32000   # in one reply, thinking included
  thinking: adaptive  # null leaves this out of requests, for a model that does not take it; so for effort
  effort: high
  turns: 60           # replies in one conversation

# The settings below may change when a run is resumed.

service:
  provider: anthropic # anthropic, bedrock or vertex
  attempts: 8         # for each reply
  backoff_s: 2        # doubles after each failure, unless the service names a time

# US dollars for a million tokens. Check them against your own price list. A model needs an entry to be used.
prices:
  claude-opus-4-6: {input: 5, cache_write: 6.25, cache_read: 0.5, output: 25}
  claude-sonnet-4-6: {input: 3, cache_write: 3.75, cache_read: 0.3, output: 15}

# No model call is made that could pass one of these. null is no limit.
budgets:
  job: {dollars: 10, tokens: null}
  task: {dollars: 40, tokens: null}
  campaign: {dollars: 100, tokens: null}   # --max-cost

# For the agent `external`. With no command, each job waits for an agent to attach.
external:
  command: []         # started for each job, confined to its folder, with the brief on standard input
  mounts: []          # what else it may read, such as its own installation
  environment: []     # the names of the variables that it gets, such as its key's
  network: true       # to reach its model
  timeout_s: 7200

# For `aspire real scenario`. An experiment whose arms have `names` runs these in place of tasks.
scenarios:
  names: []           # such as D-SW1, paper, random, each, healthy, or piper:FAULT+FAULT
  seeds: "1001"
  fault_file: null    # more faults
  profile: true       # false: only the template and the broken workspace
  playbooks: true
  memory: true
  met_before: false   # true: the debugger first meets the same faults once, ungraded
  at_once: 4          # twins side by side

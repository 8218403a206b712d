# How runs on a rig differ from defaults.yaml. A trial costs an operator half a minute, so there are few of them.
protocol: rig
perception: exemplar
search: {versions: 4, versions_per_failure: 2, tuning_rounds: 0, rounds: 0}
coordinator: {reruns: false}
frozen_library: true

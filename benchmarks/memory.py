"""A worker's peak memory while it changes between the heaviest scenes and reads every image."""

import resource

from aspire.config import load_config
from aspire.contracts.trials import Program
from aspire.evaluation.evaluator import trials_for
from aspire.evaluation.worker import Worker

TASKS = ["libero_spatial_swap:4", "libero_10_swap:4", "libero_10_swap:1", "libero_10_task:6", "libero_10_task:4"]
PROGRAM = Program(source="result = [(c.rgb.max(), c.depth_m.max()) for c in get_observation().cameras.values()]")

if __name__ == "__main__":
    worker = Worker()
    for task in TASKS * 2:
        assert worker.run(*trials_for(PROGRAM, task, [1001], load_config().conditions)).outcome.program_ok
        print(f"{task}: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9:.2f} GB at most so far")
    worker.close()

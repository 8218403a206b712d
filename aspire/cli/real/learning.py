"""`aspire learn`, on a rig."""

from functools import partial
from pathlib import Path

from aspire.cli.real.rigs import new_folder, on_signals
from aspire.cli.real.sessions import Request, open_session
from aspire.contracts.errors import InputError
from aspire.evaluation.progress import Progress
from aspire.files import write_file
from aspire_evosearch import campaign
from aspire_evosearch.results import Learned
from aspire_real.trials import RigCost, RigEvaluator


def learn_on_rig(request: Request, out: Path | None, progress: Progress) -> tuple[Learned, RigCost]:
    """Runs the learning loop on the user's instruction, into a folder that is never resumed."""
    instruction, folder = request.task_text(), new_folder(out, "learn")
    if not request.allow_motion:
        raise InputError("Learning moves the arms. Clear the space around them, and add --allow-motion.")
    with open_session(request, instruction) as (session, config, _):

        def stop(reason: str) -> None:
            session.station.monitor.interrupt(reason)
            raise KeyboardInterrupt  # Trials run in other threads, and end in good order. Agents must end too.

        config = config.model_copy(update={"tasks": [session.task]})
        with on_signals(stop):
            learned = campaign.learn(config, folder, 1, progress, open_evaluator=partial(RigEvaluator, session))
    spent, seconds = learned.spending, round(session.seconds, 1)
    cost = RigCost(
        skills=config.skills, trials=session.trials, robot_seconds=seconds, tokens=spent.tokens, dollars=spent.dollars
    )
    write_file(folder / "cost.json", cost.model_dump_json(indent=1))
    return learned, cost

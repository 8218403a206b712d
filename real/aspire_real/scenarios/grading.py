"""One scenario from planting to its grade, which comes from the injector's truth and not from the debugger's word."""

import time
from collections.abc import Callable, Sequence
from contextlib import closing

from aspire.config import ScenariosConfig
from aspire.contracts.errors import InputError
from aspire_real.scenarios.catalogue import Catalogue, Task
from aspire_real.scenarios.injector import Injector
from aspire_real.scenarios.lab import Lab
from aspire_real.scenarios.operator import SimulatedOperator
from aspire_real.spine.case import Case
from aspire_real.spine.debugger import debug
from aspire_real.spine.memory import Incident
from aspire_real.spine.playbooks import Playbook
from aspire_real.spine.profile import Stored
from aspire_real.spine.staff import Staff


class Grade(Stored):
    """A scenario's run.

    Attributes:
        status: The debugger's closeout. `success` also needs that no fault remains, and that no edit is lost.
        score: The faults that are gone, out of the faults and the needless actions together.
        hardware_faults: Those that an action of the operator's can fix.
        operator_actions: Physical repairs. Answering `questions` and taking part in a validation are not counted.
        lost_edits: Those of the user's `own_edits` that did not survive.
    """

    robot: str
    scenario: str
    seed: int
    faults: list[str]
    status: str
    success: bool
    false_resolved: bool
    score: float
    remaining_faults: list[str]
    hardware_faults: int
    operator_actions: int
    needless_actions: int
    questions: int
    probes: int
    own_edits: list[str]
    lost_edits: list[str]
    seconds: float
    incident: Incident | None


class Proof(Stored):
    """Whether a scenario is a fair one: validation fails while it is planted, and passes once it is undone."""

    robot: str
    scenario: str
    seed: int
    faults: list[str]
    breaks: bool
    can_be_undone: bool


def run_scenario(
    lab: Lab,
    task: Task,
    seed: int,
    catalogue: Catalogue,
    settings: ScenariosConfig,
    playbooks: Sequence[Playbook],
    staff: Staff | None = None,
    say: Callable[[str], None] = lambda _: None,
) -> Grade:
    """Breaks a lab, lets the debugger work, and grades it."""
    lab.reset()
    for is_repeat in range(1 + settings.met_before):
        if is_repeat:
            lab.mend()
        with closing(Injector(lab, catalogue.drawn(task, seed), catalogue.own_edits(task.robot), seed)) as injector:
            operator, started, incident = SimulatedOperator(lab, injector, say), time.monotonic(), None
            try:
                profile = lab.profile if settings.profile else lab.late_profile()
            except InputError as error:
                say(f"No profile can be built: {error}")
            else:
                case = Case(profile, operator, allow_motion=True, recall=settings.memory)
                incident = debug(case, playbooks if settings.playbooks else [], staff)
            seconds, remaining, lost = time.monotonic() - started, injector.remaining(), injector.lost()
    status, count = incident.status if incident else "diagnosed", max(len(injector.faults), 1)
    return Grade(
        robot=task.robot,
        scenario=task.name,
        seed=seed,
        faults=list(injector.faults),
        status=status,
        success=status == "resolved" and not remaining and not lost,
        false_resolved=status == "resolved" and bool(remaining),
        score=max(count - len(remaining), 0) / (count + operator.needless),
        remaining_faults=remaining,
        hardware_faults=sum(bool(fault.fixed_by) for fault in injector.faults.values()),
        operator_actions=operator.actions,
        needless_actions=operator.needless,
        questions=incident.questions if incident else 0,
        probes=incident.probes if incident else 0,
        own_edits=list(injector.own),
        lost_edits=lost,
        seconds=round(seconds, 2),
        incident=incident,
    )


def prove(lab: Lab, task: Task, seed: int, catalogue: Catalogue) -> Proof:
    """Plants a scenario and undoes it, with no debugging in between."""
    lab.reset()
    with closing(Injector(lab, catalogue.drawn(task, seed), {}, seed)) as injector:
        case = Case(lab.profile, SimulatedOperator(lab, injector), allow_motion=True)
        for fault in injector.faults.values():
            for part, action in ((damage.part, action) for damage in fault.damage for action in fault.fixed_by):
                if action not in (actions := case.known.actions_on(part)):
                    raise InputError(f"{task}: {part} has no action {action}. Valid choices: {', '.join(actions)}.")
        breaks = not case.validate().passed and set(injector.remaining()) == set(injector.faults)
        injector.undo()
        can_be_undone = case.validate().passed and not injector.remaining()
    faults = list(injector.faults)
    return Proof(
        robot=task.robot, scenario=task.name, seed=seed, faults=faults, breaks=breaks, can_be_undone=can_be_undone
    )

"""Runs one episode."""

import time

from aspire.api import TOOLS, Rig
from aspire.contracts.errors import ErrorCode
from aspire.contracts.trials import Trial
from aspire.episodes.diagnosis import diagnose
from aspire.episodes.record import Outcome, Record, RunInfo, assemble, line_of
from aspire.episodes.trace import Tracer
from aspire.sandbox.ending import PROGRAM_FILE, TerminationReason
from aspire.sandbox.host import Ending, Tools, run_program
from aspire.sandbox.process import ForkServer


def run_episode(rig: Rig, server: ForkServer, trial: Trial, environment: dict[str, str]) -> Record:
    """Resets the robot, runs the program, and asks the benchmark once whether the task is solved."""
    started = time.perf_counter()
    adapter, conditions = rig.adapter, trial.conditions
    adapter.reset(trial.seed, conditions.start, trial.tick_limit)
    tracer = Tracer(rig, conditions.limits)
    tools = Tools(list(TOOLS), rig.robot.embodiment, tracer.call)
    ending = run_program(server, trial.program, tools, conditions.limits)
    solved = adapter.task_success()

    program_ok = ending.reason is TerminationReason.COMPLETED
    ran_out = program_ok and any(call.error_code is ErrorCode.TRUNCATED for call in tracer.calls)
    outcome = Outcome(
        task=trial.task,
        seed=trial.seed,
        track=conditions.perception,
        task_success=solved,
        program_ok=program_ok,
        termination_reason=TerminationReason.TICK_LIMIT if ran_out else ending.reason,
        error=_error(ending),
        line=line_of(ending.stack),
        ticks=adapter.ticks,
        result=ending.result,
        skills_used=tuple(dict.fromkeys(skill for call in tracer.calls for skill in call.skills)),
        diagnosis=None if solved else diagnose(tracer.calls, ending),
    )
    info = RunInfo(
        task=trial.task,
        instruction=adapter.task_context().language,
        seed=trial.seed,
        conditions=conditions,
        environment=environment,
        seconds=round(time.perf_counter() - started, 4),
    )
    trace_files = tracer.arrays | {"output.txt": ending.output.encode()}
    return assemble(info, trial.program, outcome, tracer.calls, trace_files, adapter.recording())


def _error(ending: Ending) -> str | None:
    file, line = ending.stack[-1] if ending.stack else (PROGRAM_FILE, 0)
    return ending.message + ("" if file == PROGRAM_FILE else f" ({file}, line {line})") or None

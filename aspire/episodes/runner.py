"""Runs one episode."""

from collections.abc import Callable
from functools import partial

from aspire.api import Rig
from aspire.contracts.errors import EngineError, ErrorCode, InputError
from aspire.contracts.protocols import Adapter, RealRobot
from aspire.contracts.trials import Program, Trial
from aspire.episodes.diagnosis import diagnose
from aspire.episodes.record import Outcome, Record, RunInfo, assemble, line_of
from aspire.episodes.trace import Tracer
from aspire.sandbox.ending import PROGRAM_FILE, TerminationReason
from aspire.sandbox.host import Ending, Tools, run_program
from aspire.sandbox.process import ForkServer
from aspire.stopwatch import accounting


def run_episode(adapter: Adapter, server: ForkServer, trial: Trial, environment: dict[str, str]) -> Record:
    """Resets the robot, runs the program, and asks the benchmark once whether the task is solved."""
    conditions = trial.conditions
    with accounting() as seconds:
        adapter.reset(trial.seed, conditions.start, trial.tick_limit)
        tracer = Tracer(Rig(adapter, conditions), conditions.limits)
        tools = Tools(list(tracer.tools), adapter.robot.embodiment, tracer.call)
        real = adapter if isinstance(adapter, RealRobot) else None
        run = partial(run_program, server, trial.program, tools, conditions.limits)
        ending = _ending_on(real, trial.program, run) if real else run()
        calls = tracer.finish()
        # MuJoCo answers a divergence by resetting its state, in which a drawer is shut and a stove is off.
        solved = ending.reason is not TerminationReason.PHYSICS_DIVERGED and adapter.task_success()

    verdict = real.verdict if real else None
    program_ok = ending.reason is TerminationReason.COMPLETED
    ran_out = program_ok and any(call.error_code is ErrorCode.TRUNCATED for call in calls)
    outcome = Outcome(
        task=trial.task,
        seed=trial.seed,
        track=conditions.track,
        perception=conditions.perception,
        task_success=solved,
        program_ok=program_ok,
        termination_reason=TerminationReason.TICK_LIMIT if ran_out else ending.reason,
        error=_error(ending),
        line=line_of(ending.stack),
        ticks=adapter.ticks,
        result=ending.result,
        skills_used=ending.skills,
        diagnosis=None if solved else diagnose(calls, ending, verdict),
        verdict=verdict,
    )
    info = RunInfo(
        task=trial.task,
        instruction=adapter.now().task_context.language,
        seed=trial.seed,
        conditions=conditions,
        tick_limit=trial.tick_limit,
        environment=environment,
        backends=tracer.backends,
        seconds=round(sum(seconds.values()), 4),
        seconds_by_use={account: round(spent, 4) for account, spent in seconds.items()},
    )
    trace_files = {"arrays.npz": tracer.arrays.packed(), "output.txt": ending.output.encode()}
    return assemble(info, trial.program, outcome, calls, trace_files, adapter.recording())


def _ending_on(robot: RealRobot, program: Program, run: Callable[[], Ending]) -> Ending:
    try:
        robot.admit(program)
        return run()
    except InputError as error:
        return Ending(TerminationReason.REJECTED, str(error), [], None, "")
    except EngineError as error:  # In simulation, the trial would be run again.
        return Ending(TerminationReason.SAFETY_STOP, str(error), [], None, "")


def _error(ending: Ending) -> str | None:
    file, line = ending.stack[-1] if ending.stack else (PROGRAM_FILE, 0)
    return ending.message + ("" if file == PROGRAM_FILE else f" ({file}, line {line})") or None

"""Finds the first thing that went wrong, from the trace alone: it knows only what the robot could sense."""

from collections.abc import Iterator, Sequence
from itertools import compress, count, takewhile

from aspire.contracts.errors import ErrorCode
from aspire.contracts.observation import EMPTY_OPENING
from aspire.contracts.trials import Judgement
from aspire.episodes.record import Call, Diagnosis, Failure, line_of, skills_in
from aspire.sandbox.ending import TerminationReason
from aspire.sandbox.host import Ending

_FAILURES = {
    ErrorCode.NO_SEGMENTATION: Failure.NOTHING_FOUND,
    ErrorCode.POINT_CLOUD_FAILED: Failure.NOTHING_FOUND,
    ErrorCode.NO_GRASP: Failure.UNREACHABLE,
    ErrorCode.IK_UNREACHABLE: Failure.UNREACHABLE,
    ErrorCode.PLANNING_FAILED: Failure.UNREACHABLE,
    ErrorCode.SAFETY_INTERLOCK: Failure.UNREACHABLE,
    ErrorCode.CONTROLLER_FAILED: Failure.STALLED,
    ErrorCode.TIMEOUT: Failure.STALLED,
    ErrorCode.TRUNCATED: Failure.OUT_OF_TICKS,
}
# A gripper call returns once the fingers are this near to closed, before they have settled.
_NEARLY_CLOSED = 0.05

_Finding = tuple[int, Failure, str]


def diagnose(calls: Sequence[Call], ending: Ending, verdict: Judgement | None = None) -> Diagnosis:
    """Explains an episode that did not solve its task."""
    if ending.reason is TerminationReason.SAFETY_STOP:
        last, skill = len(calls) - 1 if calls else None, next(iter(skills_in(ending.stack)), None)
        where = {"call": last, "line": line_of(ending.stack), "skill": skill}
        return Diagnosis.model_validate({"failure": Failure.SAFETY_STOP, "summary": ending.message, **where})
    if verdict == "uncertain":
        return Diagnosis(failure=Failure.UNCERTAIN, summary="Nobody could tell whether the task is solved.")
    findings = [*_failed_calls(calls, ending), *_lost_objects(calls)]
    if findings:
        index, failure, detail = min(findings, key=lambda finding: finding[0])
        call = calls[index]
        skill = next(iter(call.skills), None)
        summary = f"{call.tool} at line {call.line}{f' in {skill}' if skill else ''}, tick {call.ticks[1]}: {detail}"
        return Diagnosis(failure=failure, summary=summary, call=index, line=call.line, skill=skill)
    if ending.reason is not TerminationReason.COMPLETED:
        line, skill = line_of(ending.stack), next(iter(skills_in(ending.stack)), None)
        summary = f"{ending.reason}{f' at line {line}' if line else ''}: {ending.message}"
        return Diagnosis(failure=Failure.PROGRAM_ERROR, summary=summary, line=line, skill=skill)
    return Diagnosis(failure=Failure.GOAL_MISSED, summary="No call went wrong, but the task is not solved.")


def _failed_calls(calls: Sequence[Call], ending: Ending) -> Iterator[_Finding]:
    moves = (call.ticks[1] > call.ticks[0] or (call.error_code and _is_motion(call)) for call in calls)
    last_move = max(compress(count(), moves), default=-1)
    for index, call in enumerate(calls):
        if not isinstance(call.result, dict):  # It raised, and the program may have caught that.
            mattered = call is calls[-1] and ending.reason is TerminationReason.INVALID_VALUE
        else:  # A query that failed did no harm if the program went on to move the robot, or to try.
            mattered = _is_motion(call) or index > last_move
        if call.error_code and mattered and not _was_mended(calls, index):
            yield index, _FAILURES.get(call.error_code, Failure.PROGRAM_ERROR), call.error or ""


def _is_motion(call: Call) -> bool:
    return isinstance(call.result, dict) and "truncated" in call.result


def _was_mended(calls: Sequence[Call], index: int) -> bool:
    """Whether a failed call did no harm: it opened a tool without a gripper, or it worked when repeated."""
    call = calls[index]
    if call.tool == "open_gripper" and call.error_code is ErrorCode.UNSUPPORTED:
        return True
    moves = (calls[later] for later in range(index + 1, len(calls)) if calls[later].gripper_positions)
    repeats = takewhile(lambda move: (move.tool, move.arguments) == (call.tool, call.arguments), moves)
    return any(not move.error_code for move in repeats)


def _gripper_command(call: Call, arm: str) -> object:
    if isinstance(positions := call.arguments.get("positions"), dict):
        return positions.get(arm)
    commands = {"open_gripper": 1, "close_gripper": 0, "set_gripper": call.arguments.get("position")}
    return commands.get(call.tool) if call.arguments.get("arm", "primary") == arm else None


def _lost_objects(calls: Sequence[Call]) -> Iterator[_Finding]:
    closed_by: dict[str, int] = {}
    has_held: dict[str, bool] = {}
    for index, call in enumerate(calls):
        for arm, opening in (call.gripper_positions or {}).items():
            if (command := _gripper_command(call, arm)) is not None:
                closed_by.pop(arm, None)
                if command == 0:  # After the one tick of set_grippers, the fingers are still on their way.
                    closed_by[arm], has_held[arm] = index, opening > _NEARLY_CLOSED and call.tool != "set_grippers"
            elif opening >= 1 - _NEARLY_CLOSED:  # A trajectory or a step has opened it.
                closed_by.pop(arm, None)
            elif opening >= EMPTY_OPENING:
                has_held[arm] = True
            elif arm in closed_by:
                closing, whose = closed_by.pop(arm), f" of the {arm} arm" * (len(call.gripper_positions or ()) > 1)
                if has_held[arm]:
                    yield index, Failure.DROPPED, f"The object has slipped or been knocked from the fingers{whose}."
                else:
                    yield closing, Failure.CLOSED_ON_NOTHING, f"The fingers{whose} closed with nothing between them."

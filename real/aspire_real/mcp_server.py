"""A rig over MCP. Each call is a small program, so it is sandboxed, monitored and recorded as any trial is."""

import math
import os
import select
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated, Any, Literal

from mcp.server import MCPServer
from mcp.server.mcpserver import Image
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from aspire.contracts.errors import AspireError, UnknownNameError
from aspire.contracts.trials import Conditions, Program
from aspire_real.trials import RigEvaluator, Session

Arm = Literal["primary", "secondary"]
Metres = Annotated[float, Field(allow_inf_nan=False)]

_READS = ToolAnnotations(read_only_hint=True)
_MOVES = ToolAnnotations(read_only_hint=False, destructive_hint=True, idempotent_hint=False)
_STATE = """
state = get_robot_state()
result = {arm: {"tool": state.end_effector_poses[arm], "gripper": state.gripper_positions[arm]} for arm in state.arms}
"""
_CHECKED = "if not moved.ok:\n    raise RuntimeError(moved.error.message)" + _STATE
_LOCALIZE = """
found = localize_object({name!r})
if not found.ok:
    raise LookupError(found.error.message)
result = {{"position_m": found.geometry.pose.position, "extents_m": found.geometry.extents}}
"""
_MOVE_BY = """
tool = get_robot_state().end_effector_poses[{arm!r}]
moved = move_linear(Pose(tool.position + {way!r}, tool.quaternion_wxyz, tool.frame), arm={arm!r})
"""


class RigServer:
    """No argument has a default, since the SDK drops one that is misspelt. No tool can undo a stop.

    Args:
        programs: Those that the operator has registered, by file name.
    """

    def __init__(
        self, session: Session, evaluator: RigEvaluator, conditions: Conditions, programs: Mapping[str, Program]
    ) -> None:
        self._session, self._evaluator, self._conditions = session, evaluator, conditions
        self._programs = {program.digest(): (name, program) for name, program in programs.items()}
        self._busy = threading.Lock()
        rig = session.station.rig
        about = (
            f"{'The twin of a' if rig.is_twin else 'A real'} {rig.robot}. Metres, in the base frame: x forward, z up."
        )
        self.server = MCPServer("aspire-real", instructions=about)
        for reader in (self.observe, self.localize, self.list_programs):
            self.server.tool(annotations=_READS)(reader)
        for mover in (self.move_by, self.set_gripper, self.run_program):
            self.server.tool(annotations=_MOVES)(mover)
        self.server.tool()(self.stop)

    def serve(self, ended: threading.Event) -> None:
        """Serves on standard input and output. The robot stops as soon as the client has gone, even in mid-call."""

        def await_hangup() -> None:
            hangup = select.poll()
            hangup.register(client, select.POLLRDHUP)
            hangup.poll()
            self._session.station.monitor.interrupt("The client has gone.")

        client = os.dup(0)
        threading.Thread(target=await_hangup, daemon=True).start()
        try:
            self.server.run()
        finally:
            ended.set()

    def finish(self) -> None:
        """Stops the call that is under way, and waits for its record."""
        self._session.station.monitor.interrupt("The server has ended.")
        self._busy.acquire()

    def observe(self) -> list[str | Image]:
        """Look through every camera, and read each tool's pose and each gripper."""
        with self._alone():
            content: list[str | Image] = [str(self._result(_STATE))]
            for name, frame in self._session.adapter.now().frames.items():
                content += name, Image(data=frame.jpeg.tobytes(), format="jpeg")
            return content

    def localize(self, name: Annotated[str, Field(max_length=200)]) -> dict[str, Any]:
        """Find an object that the robot has been taught."""
        with self._alone():
            return self._result(_LOCALIZE.format(name=name))

    def move_by(self, arm: Arm, x_m: Metres, y_m: Metres, z_m: Metres) -> dict[str, Any]:
        """Move a tool a short way in a straight line, without turning it."""
        longest, way = self._session.station.rig.limits.nudge_m, [x_m, y_m, z_m]
        if math.hypot(*way) > longest:
            raise ToolError(f"Refused, and nothing moved (limits.nudge_m): one move may be {longest} m long.")
        with self._alone():
            return self._result(_MOVE_BY.format(arm=arm, way=way) + _CHECKED)

    def set_gripper(self, arm: Arm, state: Literal["open", "closed"]) -> dict[str, Any]:
        """Open or close a gripper."""
        with self._alone():
            return self._result(f"moved = set_gripper({int(state == 'open')}, arm={arm!r})\n{_CHECKED}")

    def list_programs(self) -> dict[str, Any]:
        """List the programs that the operator has registered, by their hash."""
        return {key: {"file": name, "source": program.source} for key, (name, program) in self._programs.items()}

    def run_program(self, program_hash: str) -> dict[str, Any]:
        """Run a registered program, from where the arms are now."""
        if program_hash not in self._programs:
            raise ToolError(str(UnknownNameError.among("program hash", program_hash, self._programs)))
        with self._alone():
            trial = self._session.trial(self._programs[program_hash][1], 0, self._conditions)
            return self._evaluator.run_anew(trial).summary()

    async def stop(self) -> str:
        """Stop at once, and hold. Nothing moves again until the operator restarts this server."""
        self._session.station.monitor.interrupt("The tool `stop` was called. The operator must restart the server.")
        return "Stopped."

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """A call is refused rather than queued, since a motion that waited would start when nobody expects it."""
        if not self._busy.acquire(blocking=False):
            raise ToolError("Another call is under way. Wait for it, or call `stop`.")
        try:
            yield
        except AspireError as error:
            raise ToolError(str(error)) from None
        finally:
            self._busy.release()

    def _result(self, source: str) -> dict[str, Any]:
        outcome = self._evaluator.run_anew(self._session.trial(Program(source=source), 0, self._conditions)).outcome
        if not isinstance(outcome.result, dict) or not outcome.program_ok:
            raise ToolError(outcome.error or outcome.termination_reason)
        return outcome.result

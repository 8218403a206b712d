"""Finds, by reading a program, where it assumes another robot. The tools still refuse whatever this misses."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator

from aspire import plugins
from aspire.contracts.errors import InputError
from aspire.contracts.trials import Program
from aspire.sandbox.check import check, parse
from aspire.sandbox.ending import PROGRAM_FILE, ProgramStoppedError, skill_file
from aspire_real.settings import BASE_FRAME, WRIST_CAMERAS, RigSettings

_EMBODIMENTS = {"libero", "robosuite", *plugins.installed("robots")}
_TAKING_JOINTS = {
    *("move_to_joints", "plan_motion", "solve_ik", "estimate_ticks", "move_synchronized", "plan_synchronized_motion"),
    *("ArmCommand", "Trajectory", "SynchronizedTrajectory"),
}
_ONE_ARMS_JOINTS = re.compile(r"\.(joint_positions|joint_velocities|home_joints)\[('\w+'|arm)\](\.copy\(\)|\))?$")


def check_portable(program: Program, rig: RigSettings) -> None:
    """Raises `InputError`, naming each place, for a program that cannot start or that assumes another robot."""
    problems = []
    for file, source in {PROGRAM_FILE: program.source, **{skill_file(k): v for k, v in program.skills.items()}}.items():
        place = "Line" if file == PROGRAM_FILE else f"{file}, line"
        try:
            check(source, file)
        except ProgramStoppedError as error:
            raise InputError(f"{place} {error.stack[0][1]}: {error}") from None
        problems += [f"{place} {line}: {text}" for line, text in sorted(set(_Reader(parse(source), rig).problems()))]
    if problems:
        raise InputError("\n  ".join([f"The program assumes another robot than {rig.robot}.", *problems[:10]]))


class _Reader:
    def __init__(self, tree: ast.Module, rig: RigSettings) -> None:
        self._nodes, self._rig = list(ast.walk(tree)), rig
        self._assigned: dict[str, list[ast.expr]] = defaultdict(list)
        for node in self._nodes:
            match node:
                case (
                    ast.Assign(targets=[ast.Name(id=name)], value=value) | ast.For(target=ast.Name(id=name), iter=value)
                ):
                    self._assigned[name].append(value)

    def problems(self) -> Iterator[tuple[int, str]]:
        rig, seen, others = self._rig, set[ast.AST](), _EMBODIMENTS - {self._rig.robot}
        for node in self._nodes:
            match node:
                case ast.Attribute(value=ast.Name(id=name)) if name in others and name not in self._assigned:
                    yield (
                        node.lineno,
                        f"`{name}` is another robot's namespace. Use get_task_context() or get_robot_info().",
                    )
                case ast.keyword(arg="embodiment", value=ast.Constant(value=name)) if name in others:
                    yield node.lineno, f"the embodiment is {rig.robot}. Leave it out, and it is right on every robot."
                case ast.Constant(value="robot0_base"):
                    yield node.lineno, f"the base frame is {BASE_FRAME}. Use get_robot_info().base_frame."
                case ast.Constant(value=str(name)) if re.fullmatch(r"(panda|robot\d)_joint\d?", name):
                    yield node.lineno, "that is a Panda's joint. Use get_robot_info().joint_names."
                case ast.Constant(value="secondary") if rig.one_arm:
                    yield node.lineno, "this rig has no secondary arm."
                case ast.Constant(value=str(name)) if name in WRIST_CAMERAS and name not in rig.used_cameras:
                    yield node.lineno, f"this rig has no camera {name}."
                case ast.Subscript(value=joints, slice=ast.Constant(value=6)) if self._is_joints(joints):
                    yield node.lineno, "index 6 is a seventh joint, and this arm has six."
                case ast.Call(func=ast.Name(id=name)) if name in _TAKING_JOINTS:
                    for found in self._sevens([*node.args, *(keyword.value for keyword in node.keywords)], seen):
                        yield found.lineno, "these are seven joints, and this arm has six."

    def _sevens(self, waiting: list[ast.expr], seen: set[ast.AST]) -> Iterator[ast.expr]:
        """Follows names, containers and numpy's constructors to whatever has seven entries."""
        while waiting:
            if (node := waiting.pop()) in seen:
                continue
            seen.add(node)
            match node:
                case ast.Call(func=ast.Attribute(attr="zeros" | "ones" | "full"), args=[ast.Constant(value=7), *_]):
                    yield node
                case ast.BinOp(left=ast.List(elts=[_]), op=ast.Mult(), right=ast.Constant(value=7)):
                    yield node
                case ast.List(elts=entries) | ast.Tuple(elts=entries) if len(entries) == 7 and all(
                    map(_is_number, entries)
                ):
                    yield node
                case ast.List(elts=inner) | ast.Tuple(elts=inner) | ast.Dict(values=inner):
                    waiting += inner
                case ast.Call(
                    func=ast.Attribute(attr="array" | "asarray" | "radians" | "deg2rad" | "linspace"), args=inner
                ):
                    waiting += inner
                case ast.BinOp(left=left, right=right):
                    waiting += left, right
                case ast.Name(id=name):
                    waiting += self._assigned.get(name, [])

    def _is_joints(self, node: ast.expr) -> bool:
        """Whether something is one arm's joints, or a name for them."""
        sources = self._assigned.get(node.id, []) if isinstance(node, ast.Name) else [node]
        return any(map(_ONE_ARMS_JOINTS.search, map(ast.unparse, sources)))


def _is_number(node: ast.expr) -> bool:
    """Whether something is written as a number, as `-np.pi / 4` is. Seven names may be seven waypoints."""
    return any(
        isinstance(part, ast.Constant) or getattr(part, "attr", "") == "pi" for part in ast.walk(node)
    ) and not any(isinstance(part, ast.List | ast.Tuple | ast.Call | ast.Subscript) for part in ast.walk(node))

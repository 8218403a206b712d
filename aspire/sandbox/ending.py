"""The ways in which a program can end."""

from enum import StrEnum


class TerminationReason(StrEnum):
    """Why a program stopped. It says nothing about whether the task was solved."""

    COMPLETED = "completed"
    TICK_LIMIT = "tick_limit"
    SYNTAX_ERROR = "syntax_error"
    REJECTED = "rejected"
    FORBIDDEN = "forbidden"
    EXCEPTION = "exception"
    INVALID_VALUE = "invalid_value"
    CPU_LIMIT = "cpu_limit"
    WALL_LIMIT = "wall_limit"
    MEMORY_LIMIT = "memory_limit"
    OUTPUT_LIMIT = "output_limit"
    CALL_LIMIT = "call_limit"
    CRASHED = "crashed"
    PHYSICS_DIVERGED = "physics_diverged"
    SAFETY_STOP = "safety_stop"

    @property
    def depends_on_clock(self) -> bool:
        """Whether the same trial might end otherwise on a faster or idler machine."""
        return self in (TerminationReason.CPU_LIMIT, TerminationReason.WALL_LIMIT)


PROGRAM_FILE = "program.py"

# The files and lines that a program was executing, outermost first: its own, then those of skills.
Stack = list[tuple[str, int]]


class ProgramStoppedError(Exception):
    """Ends a program from outside."""

    def __init__(self, reason: TerminationReason, message: str, stack: Stack | None = None) -> None:
        super().__init__(message)
        self.reason = reason
        self.stack = stack or []


def skill_file(name: str) -> str:
    """Returns the file name under which a linked skill's code appears in stacks and records."""
    return f"skills/{name}.py"


def is_program_file(file: str) -> bool:
    """Whether a file in a stack is the program's or a skill's, and not a library's."""
    return file == PROGRAM_FILE or file.startswith("skills/")

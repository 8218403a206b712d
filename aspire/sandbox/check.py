"""Explains what programs may not contain. This gives clear messages; the boundary is the process."""

import ast
import marshal
import warnings
from collections.abc import Iterator
from functools import lru_cache

from aspire.sandbox.ending import PROGRAM_FILE, ProgramStoppedError, TerminationReason

_MODULES = ("math", "numpy", "numpy.linalg", "numpy.random", "numpy.fft", "numpy.ma")
_OUTSIDE_ACCESS = frozenset({"open", "input", "eval", "exec", "compile", "breakpoint", "__import__"})
_CONSTRUCTS: dict[type[ast.AST], str] = {
    ast.ClassDef: "Classes are not allowed. Use functions and dicts.",
    ast.With: "`with` is not allowed.",
    ast.Global: "`global` is not allowed. Pass the value in, or keep it in a dict.",
    **dict.fromkeys((ast.AsyncFunctionDef, ast.AsyncFor, ast.AsyncWith, ast.Await), "Async code is not allowed."),
}


def parse(source: str, file: str = PROGRAM_FILE) -> ast.Module:
    """Returns the syntax tree of valid Python, and raises `ProgramStoppedError` for anything else."""
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(source, file, "exec", dont_inherit=True)  # Finds more than the parser, such as a stray `return`.
            return ast.parse(source)
    except SyntaxError as error:
        message, line = f"{type(error).__name__}: {error.msg}", error.lineno or 1
    except (ValueError, RecursionError, MemoryError) as error:
        message, line = f"The program cannot be parsed: {str(error) or 'it is nested too deeply'}", 1
    raise ProgramStoppedError(TerminationReason.SYNTAX_ERROR, message, [(file, line)])


@lru_cache(256)  # Every episode brings the same skills again.
def compiled(source: str, file: str = PROGRAM_FILE) -> bytes:
    """Checks a program, and returns its code as `marshal` writes it."""
    check(source, file)
    with warnings.catch_warnings(action="ignore"):
        return marshal.dumps(compile(source, file, "exec", dont_inherit=True, optimize=0))


@lru_cache(256)
def check(source: str, file: str = PROGRAM_FILE) -> None:
    """Raises `ProgramStoppedError` for the first thing that a program may not contain."""
    problems = list(_problems(parse(source, file)))
    if problems:
        line, reason, message = min(problems)
        raise ProgramStoppedError(reason, message, [(file, line)])


def _problems(tree: ast.Module) -> Iterator[tuple[int, TerminationReason, str]]:
    rejected = TerminationReason.REJECTED
    nodes = list(ast.walk(tree))
    own_names = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    own_names |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    own_names |= {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    for node in nodes:
        line = getattr(node, "lineno", 1)
        match node:
            case ast.Name(id=name) if name in _OUTSIDE_ACCESS and name not in own_names:
                message = f"`{name}` is not available: a program reaches the world only through its tools."
                yield line, TerminationReason.FORBIDDEN, message
            case ast.Name(id=name) if name.startswith("__") and name != "__name__":
                yield line, rejected, f"The name `{name}` is private."
            case ast.Attribute(attr=name) if name.startswith("_") and name != "__name__":
                yield line, rejected, f"The attribute `{name}` is private."
            case ast.ImportFrom(module="skills", level=0, names=names) if names[0].name != "*":
                pass
            case ast.Import(names=names) if all(alias.name in _MODULES for alias in names):
                pass
            case ast.ImportFrom(module=module, level=0, names=names) if module in _MODULES:
                if any(alias.name.startswith("_") for alias in names):
                    yield line, rejected, "Private names cannot be imported."
                elif module == "numpy" and names[0].name == "*":
                    yield line, rejected, "`*` would load all of numpy, and its build tools. Use `import numpy as np`."
            case ast.Import() | ast.ImportFrom():
                message = f"`{ast.unparse(node)}` is not allowed. Import math, numpy, or `from skills import NAME`."
                yield line, rejected, message
            case _ if type(node) in _CONSTRUCTS:
                yield line, rejected, _CONSTRUCTS[type(node)]

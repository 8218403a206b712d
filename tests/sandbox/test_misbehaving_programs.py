import json
import os
import signal

import pytest

from aspire.contracts.errors import EngineError

CASES = {
    "syntax error": ("x = 1\nif x\n", "syntax_error", 2, "expected ':'"),
    "stray return": ("x = 1\nreturn x", "syntax_error", 2, "outside function"),
    "null byte": ("x = 1\0", "syntax_error", 1, "null bytes"),
    "deep nesting": ("x = " + "-" * 100_000 + "1", "syntax_error", 1, "cannot be parsed"),
    "endless loop": ("x = 0\nwhile True: x += 1", "cpu_limit", 2, "endless"),
    "endless operation": ("x = 0\nsum(range(10**15))", "cpu_limit", 2, "endless"),
    "endless calls": ("x = 0\nwhile True: get_robot_info()", "call_limit", 2, "no tick passed"),
    "endless recursion": ("def f():\n    f()\nf()", "exception", 2, "RecursionError"),
    "huge array": ("import numpy as np\nnp.ones(10**10)", "memory_limit", 2, "memory"),
    "huge list": ("x = 0\n[0] * 10**10", "memory_limit", 2, "memory"),
    "growing list": ("x = []\nwhile True: x.append([0] * 10**6)", "memory_limit", 2, "memory"),
    "endless printing": ("x = 0\nwhile True: print('spam' * 9)", "output_limit", 2, "printed"),
    "caught printing": ("while True:\n try: print('spam' * 9)\n except: pass", "output_limit", 2, "printed"),
    "one huge print": ("x = 0\nprint('x' * 10**8)", "output_limit", 2, "printed"),
    "huge result": ("result = [0] * 10**6", "output_limit", None, "result"),
    "NaN pose": (
        "x = float('nan')\nPose([x, 0, 0], [0, 1, 0, 0], 'robot_base')",
        "invalid_value",
        2,
        "position: every",
    ),
    "NaN joints": ("x = float('nan')\nmove_to_joints([x] * 7)", "invalid_value", 2, "finite"),
    "open": ("x = 1\nopen('notes.txt')", "forbidden", 2, "open"),
    "numpy read": ("import numpy as np\nnp.fromfile('notes.txt')", "forbidden", 2, "not permitted"),
    "numpy text": ("import numpy as np\nnp.loadtxt('notes.txt')", "forbidden", 2, "files"),
    "import": ("x = 1\nimport os", "rejected", 2, "import os"),
    "class": ("x = 1\nclass A: pass", "rejected", 2, "Classes"),
    "private": ("x = 1\nx.__class__", "rejected", 2, "private"),
    "exception": ("def f():\n    return 1 / 0\nf()", "exception", 2, "ZeroDivisionError"),
    "unprintable exception": ("x = {}\nx[2**20000]", "exception", 2, "KeyError"),
    "own timeout": ("x = 1\nraise TimeoutError('slow')", "exception", 2, "TimeoutError: slow"),
    "all of numpy": ("x = 1\nfrom numpy import *", "rejected", 2, "import numpy as np"),
    "wrong argument": ("x = 1\ngo_home(speed=2)", "exception", 2, "unexpected keyword argument 'speed'"),
    "function as argument": ("x = 1\nlocalize_object(len)", "exception", 2, "cannot be passed"),
    "in a skill": ("from skills import measure_shape\nmeasure_shape(None)", "exception", 2, "measure_shape.py, line"),
}


@pytest.mark.parametrize(("source", "reason", "line", "hint"), CASES.values(), ids=CASES)
def test_it_ends_with_its_reason_and_line_and_the_next_episode_runs(run, result_of, source, reason, line, hint):
    outcome = run(source, cpu_s=30 if reason == "memory_limit" else 1).outcome
    assert (outcome.termination_reason, outcome.line, outcome.program_ok) == (reason, line, False)
    assert hint in outcome.error
    assert result_of("result = close_gripper().ok") is True


def test_the_kernel_keeps_numpy_from_writing(run, tmp_path):
    source = f"import numpy as np\nnp.ones(3).tofile({str(tmp_path / 'out')!r})"
    assert run(source).outcome.termination_reason == "forbidden"
    assert not list(tmp_path.iterdir())
    assert run(source, seccomp=False).outcome.program_ok
    assert (tmp_path / "out").exists()


def test_a_slow_episode_ends_at_the_wall_limit(run):
    outcome = run("x = 0\nwhile True: x += 1", wall_s=0.2).outcome
    assert outcome.termination_reason == "wall_limit"
    assert outcome.termination_reason.depends_on_clock


def test_the_server_inherits_no_environment(worker):
    with open(f"/proc/{worker._server._process.pid}/environ") as environment:  # noqa: PTH123
        names = {entry.partition("=")[0] for entry in environment.read().split("\0") if entry}
    assert names <= {"OPENBLAS_NUM_THREADS", "PYTHONHASHSEED", "LD_LIBRARY_PATH"}


def test_a_dead_server_is_replaced(worker, result_of):
    os.kill(worker._server._process.pid, signal.SIGKILL)
    worker._server._process.wait()
    assert result_of("result = 1") == 1


def test_a_server_that_dies_during_an_episode_is_not_the_programs_fault(worker, config):
    with pytest.raises(EngineError, match="died"), worker._server.child(config.limits):
        worker._server._process.kill()
        worker._server._process.wait()


def test_ordinary_numpy_works_and_random_numbers_repeat(result_of):
    source = """
import math
import numpy as np
from numpy.linalg import norm
points = np.random.default_rng().normal(size=(500, 3))
print(points, f"{math.pi:.2f}")
result = [
    np.median(points), np.percentile(points, 5), np.unique(points.round()).size, norm(np.linalg.svd(points)[1]),
    np.polyfit(points[:, 0], points[:, 1], 2), abs(np.fft.fft(points[:, 0])[1]), np.random.rand(), list(set("abc")),
    np.isin([1], [1, 2]), np.histogram(points)[0], np.einsum("ij,ij", points, points), np.float64(1) / 0,
]
"""
    first = result_of(source)
    assert first == result_of(source)
    assert first[-1] is None


def test_result_holds_api_objects_enums_and_numpy_as_strict_json(run):
    record = run("""
import numpy as np
loop = []
loop += [loop]
result = {"pose": Pose((1, 2, 3), [0, 2, 0, 0], "f"), 3: np.arange(2), "n": np.float32(0.5), "$": "\\ud800",
          "status": close_gripper().status, "text": str(ExecutionStatus.TIMEOUT), "nan": float("nan"), "loop": loop}
print("done \\ud800")
""")
    result = json.loads(record.files["outcome.json"], parse_constant=pytest.fail)["result"]
    assert "nested too deeply" in str(result.pop("loop"))
    assert result == {
        "pose": {"position": [1, 2, 3], "quaternion_wxyz": [0, 1, 0, 0], "frame": "f"},
        **{"3": [0, 1], "n": 0.5, "$": "?", "status": "success", "text": "ExecutionStatus.TIMEOUT", "nan": None},
    }
    assert record.files["trace/output.txt"] == b"done ?\n"


def test_greek_names_an_early_exit_and_a_whole_cloud_as_result_are_fine(result_of):
    found = result_of("θ = localize_object('cabinet')\ndef open(x): return x\nresult = open(θ)\nexit()\nresult = 0")
    assert found["point_cloud"]["points"] == {"shape": [found["geometry"]["point_count"], 3], "dtype": "float64"}

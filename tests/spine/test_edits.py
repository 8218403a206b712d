import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from aspire.contracts.errors import InputError
from aspire_real.spine.debugger import undo
from aspire_real.spine.drift import drifts
from aspire_real.spine.rig_file import with_settings
from aspire_real.spine.secrets import redacted
from aspire_real.spine.tools import EditFile, ReadFile
from aspire_real.spine.workspace import Edit, Workspace

LINES = st.lists(st.sampled_from(["a = 1", "a = 2", "b = 1", "c: 3", "if x:", "    y()", "# remark", ""]), max_size=7)


def code(text):
    return [line for line in text.splitlines() if line and not line.startswith("#")]


@given(LINES, LINES, st.sampled_from(["", "\n"]))
def test_reverting_every_drift_gives_the_known_good_code(tmp_path_factory, good, now, end):
    workspace, contract = Workspace(tmp_path_factory.mktemp("w")), {"f.py": "\n".join(good) + "\n"}
    (workspace.root / "f.py").write_text("\n".join(now) + end)
    for _ in range(30):
        for drift in drifts(contract, workspace)[:1]:
            workspace.apply(drift.reverted(workspace))
    assert code(workspace.read("f.py")) == code(contract["f.py"])


def test_a_revert_keeps_the_lines_beside_it_the_line_endings_and_the_mode(tmp_path):
    (file := tmp_path / "a.ini").write_bytes(b"\xef\xbb\xbfport = 2\r\n# mine\r\nrate = 9\r\nmore = 1\r\n")
    file.chmod(0o700)
    port, *others = drifts({"a.ini": "port = 1\nrate = 5\n"}, workspace := Workspace(tmp_path))
    workspace.apply(port.reverted(workspace))
    assert file.read_bytes() == b"\xef\xbb\xbfport = 1\r\n# mine\r\nrate = 9\r\nmore = 1\r\n"
    assert ([drift.now for drift in others], file.stat().st_mode & 0o777) == ([("rate = 9\n",), ("more = 1\n",)], 0o700)
    with pytest.raises(InputError, match="changed meanwhile"):
        port.reverted(workspace)


@pytest.mark.parametrize("broken", ["prot = 1\n", "", "# port = 1\n", "port = 1  # as usual\n"])
def test_a_revert_keeps_a_new_line_beside_a_broken_one(tmp_path, broken):
    (tmp_path / "a.ini").write_text(f"{broken}# my note\nmine = 7\n")
    workspace = Workspace(tmp_path)
    workspace.apply(drifts({"a.ini": "port = 1\n"}, workspace)[0].reverted(workspace))
    assert workspace.read("a.ini") == "port = 1\n# my note\nmine = 7\n"


@pytest.mark.parametrize(
    "line",
    [
        *("echo hunter2 | sudo -S ls", "sudo -S ls <<< hunter2", "sshpass -p hunter2 ssh a", "run --password hunter2"),
        *('<param name="password" value="hunter2"/>', "<password>hunter2</password>", "rtsp://admin:hunter2@cam"),
        *('cfg["password"] = "hunter2"', "SUDO_PASS=hunter2", "pwd = hunter2", "password:\r\n  hunter2"),
    ],
)
def test_a_password_is_hidden(line):
    assert "hunter" not in redacted(line) and redacted(redacted(line)) == redacted(line)


def test_what_only_sounds_like_one_is_not():
    text = "tokenizer_path = a\nlow_pass = 0.2\nbypass: true\necho up | tee log\nhttp://host:80/a@b\n"
    assert redacted(text) == text


@pytest.mark.parametrize(
    "text",
    [
        "a:\n  b: 1  # mine\n  c: 2\n",
        "a: {b: 1, c: 2}  # mine\n",
        "a:\n  c: 2  # mine\n",
        "a: {c: 2}  # mine",
        "a:\r\n  b:\r\n  c: 2  # mine\r\n",
        "a:\n  b:\n  - 1\n  - 2\n  c: 2  # mine\n",
    ],
)
def test_a_setting_is_changed_alone(text):
    changed = with_settings(text, {"a.b": "0123"}, "rig.yaml")
    assert (yaml.safe_load(changed), "# mine" in changed) == ({"a": {"b": "0123", "c": 2}}, True)


def test_a_setting_is_changed_among_non_breaking_spaces():
    assert with_settings("a:\n\u00a0b:\u00a01\n", {"a.b": 2}, "rig.yaml") == "a:\n\u00a0b:\u00a02\n"


def test_a_setting_that_an_anchor_shares_is_left_alone():
    with pytest.raises(InputError, match="anchor"):
        with_settings("a: &x {b: 1}\nc: *x\n", {"a.b": 2}, "rig.yaml")


@pytest.mark.parametrize(
    ("file", "old", "new", "why"),
    [
        ("../outside.py", "", "x", "inside the workspace"),
        ("link/outside.py", "", "x", "inside the workspace"),
        ("/outside.py", "", "x", "inside the workspace"),
        (".git/hooks/pre-commit", "", "x", "hidden"),
        ("new.sh", "", "sudo ls", "for the operator"),
        ("settings.ini", "bus = can0", "bus = 192.0.2.1", "names the address"),
        ("settings.ini", "password", "word", "secret"),
        ("settings.ini", "password", "password = 0\nold", "secret"),
        ("time.py", "", "x", "judges the repair"),
        ("settings.ini", "hunter", "x", "exactly once"),
        ("launch.py", '!= "can0"', "is None", "judges the repair"),
        ("./echo.py", "    time.sleep(0.01)\n", "", "judges the repair"),
    ],
)
def test_an_edit_is_refused(third, file, old, new, why):
    (third.workspace / "link").symlink_to(third.workspace.parent)
    case = third.case()
    before = case.workspace.texts()
    with pytest.raises(InputError, match=why):
        EditFile(file=file, old=old, new=new, reason="").on(case)
    assert (case.workspace.texts(), (third.workspace.parent / "outside.py").exists()) == (before, False)


def test_an_edit_needs_consent_and_is_taken_back_around_later_changes(third):
    case, file = third.case(), third.workspace / "settings.ini"
    third.helper.refuses = {"edit"}
    with pytest.raises(InputError, match="did not accept"):
        EditFile(file="settings.ini", old="stack", new="fold", reason="").on(case)
    third.helper.refuses = set()
    shown = EditFile(file="settings.ini", old="speed = 1", new="speed = 2", reason="").on(case)
    EditFile(file="new.txt", old="", new="x", reason="").on(case)
    assert "+speed = 2" in shown and "hunter" not in shown + ReadFile(file="settings.ini").on(case)
    third.change("settings.ini", "task = stack", "# mine\ntask = fold")
    undo(case.profile)
    assert file.read_text() == "# mine\ntask = fold\nbus = can0\nspeed = 1\npassword = hunter22\n"
    assert not (third.workspace / "new.txt").exists()
    with pytest.raises(InputError, match="No case has an edit"):
        undo(case.profile)


def test_undo_leaves_alone_what_the_case_took_back_itself(third):
    case = third.case()
    EditFile(file="new.txt", old="", new="x", reason="").on(case)
    EditFile(file="settings.ini", old="speed = 1", new="speed = 2", reason="").on(case)
    case.take_back(case.edits[1])
    third.change("settings.ini", "speed = 1", "speed = 2")
    assert [edit.file for edit in undo(case.profile)] == ["new.txt"]
    assert "speed = 2" in case.workspace.read("settings.ini")


def test_without_a_known_good_copy_no_probe_may_be_edited(third):
    third.build(broken=True)
    with pytest.raises(InputError, match="judges the repair"):
        EditFile(file="echo.py", old="    time.sleep(0.01)\n", new="", reason="").on(third.case())


def test_what_the_user_has_changed_meanwhile_is_never_overwritten(third):
    case = third.case()
    EditFile(file="settings.ini", old="speed = 1", new="speed = 2", reason="").on(case)
    third.change("settings.ini", "speed = 2", "speed = 3")
    with pytest.raises(InputError, match="changed again"):
        undo(case.profile)
    with pytest.raises(InputError, match="changed meanwhile"):
        case.workspace.apply(Edit(file="settings.ini", before="old", after="new", reason=""))
    assert "speed = 3" in case.workspace.read("settings.ini")

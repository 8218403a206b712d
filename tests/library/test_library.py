import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aspire.contracts.errors import InputError
from aspire.files import shipped
from aspire.library.evidence import Evidence, Use, Verification
from aspire.library.library import Library, open_library, write_skill
from aspire.library.skill import Tunable, parse_skill

TEXT = """---
name: wave-hand
description: Waves. Use to greet.
metadata:
  topic: manipulation
---

```python
def wave_hand(arm, height=tune(0.1, -0.2, 0.3), *, times=tune(2, 1, 5), loud=False):
    return height
```
"""


def skill(text=TEXT):
    return parse_skill(text, "SKILL.md", Evidence())


def test_tunable_defaults_are_read():
    assert skill().tunables == {"height": Tunable(0.1, -0.2, 0.3), "times": Tunable(2, 1, 5)}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("SKILL.md", TEXT.encode("utf-8-sig")),
        ("SKILL.md", TEXT.replace("\n", "\r\n").encode()),
        ("skill.md", f"\n\n{TEXT}\n\n".replace("```python", "```Python ").encode()),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, name, content):
    (tmp_path / "wave-hand").mkdir()
    (tmp_path / "wave-hand" / name).write_bytes(content)
    assert open_library(str(tmp_path))["wave-hand"].code == skill().code


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("---\nname", "name", "line 1: .*front matter"),
        ("wave-hand", "Wave_Hand", "line 2: name"),
        ("metadata:", "colour: red\nmetadata:", "line 4: colour"),
        ("Use to", "Use: to", "line 3: not valid YAML"),
        ("manipulation", "[a, b]", "line 5: metadata.topic"),
        ("manipulation", "dancing", "line 5: .*Valid choices: localize"),
        ("return height", "return height +", "line 10"),
        ("    return", "    import os\n    return", "line 10"),
        ("def wave_hand", "def wave", "line 8: .*must define `wave_hand`"),
        ("height\n```", "height", "line 8: .*closed by"),
    ],
)
def test_a_malformed_skill_names_its_file_its_line_and_its_fault(old, new, message):
    with pytest.raises(InputError, match=f"SKILL.md.*{message}"):
        skill(TEXT.replace(old, new))


@given(st.integers(0, len(TEXT)), st.integers(0, 9), st.text(":-[`\n \0#'x(", max_size=4))
def test_a_damaged_skill_parses_or_gives_an_input_error(start, length, insert):
    try:
        parsed = skill(TEXT[:start] + insert + TEXT[start + length :])
    except InputError as error:
        assert re.match(r"SKILL.md, (from )?line \d+: ", str(error))
    else:
        assert set(parsed.tunables) <= set(re.findall(r"\w+", parsed.code or ""))


def test_linking_brings_in_just_what_is_needed_dependencies_first(library):
    assert list(library.link("from skills import locate_object").skills) == [
        "measure_shape",
        "find_objects",
        "locate_object",
    ]
    with pytest.raises(InputError, match="Did you mean 'grasp_by_rim'"):
        library.link("from skills import grasp_rim")


def test_skills_that_import_each_other_are_refused():
    looping = skill(TEXT.replace("def ", "from skills import wave_hand\ndef "))
    with pytest.raises(InputError, match="wave_hand -> wave_hand"):
        Library([looping]).link("from skills import wave_hand")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("def ", "from skills import gone\ndef ", "line 9: Unknown skill 'gone'"),
        ("  topic", "  refines: gone\n  topic", "line 5: Unknown skill 'gone'"),
        ("  topic", "  refines: wave-hand\n  topic", "refines itself"),
    ],
)
def test_a_library_with_a_loose_end_is_refused_when_opened(tmp_path, old, new, message):
    write_skill(tmp_path, skill(TEXT.replace(old, new)))
    with pytest.raises(InputError, match=f"wave-hand/SKILL.md.*{message}"):
        open_library(str(tmp_path))


def test_importing_a_skill_without_code_says_so():
    with pytest.raises(InputError, match="has no code"):
        Library([skill(TEXT.replace("```", "~~~"))]).link("from skills import wave_hand")


def test_whole_numbers_stay_whole():
    assert [Tunable(2, 1, 5).nearest(3.4), Tunable(2.0, 1, 5).nearest(3.4), Tunable(2, 1, 5).nearest(9)] == [3, 3.4, 5]


def test_a_written_library_reads_back_the_same(tmp_path, library):
    for each in library:
        write_skill(tmp_path, each)
    assert list(open_library(str(tmp_path))) == list(library)


def test_a_skill_is_transferred_once_another_task_has_used_it_with_success():
    solved, failed = (Use(successes=n, trials=5, track="sim-masks", perception="sim-masks", program="") for n in (4, 0))
    check = Verification(
        task="a",
        agent="builtin",
        isolation="enforced",
        protocol="v1",
        track="sim-masks",
        perception="sim-masks",
        seeds=[51],
        score=solved,
        program="",
    )
    usages = [{"a": solved, "b": failed}, {"b": solved}]
    assert Evidence(usage={"b": solved}).status == "unverified"
    assert [Evidence(learned_from=["a"], verification=check, usage=usage).status for usage in usages] == [
        "verified",
        "transferred",
    ]


def test_each_shipped_skill_is_verified_and_each_stage_holds_only_what_its_tasks_taught():
    assert [skill.name for skill in open_library("shipped") if not skill.evidence.verification] == []
    stages = [open_library(name) for name in ("starter", "libero-90-25", "libero-90-50", "libero-90-90")]
    assert list(map(len, stages)) == [31, 37, 43, 56]
    for library, most in zip(stages, (0, 25, 50, 90), strict=True):
        tasks = {task for skill in library for task in (*skill.evidence.learned_from, *skill.evidence.usage)}
        assert len(tasks) <= most and all(task.startswith("libero_90:") for task in tasks)


def test_the_shipped_skills_and_the_agent_name_no_task():
    sources = [*shipped("skills").rglob("*.md"), *(shipped("skills").parent / "evosearch").rglob("*.py")]
    assert len(sources) > 20
    assert [file for file in sources if "libero" in file.read_text().lower()] == []

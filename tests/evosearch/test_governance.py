"""What is kept out of the library, on the real simulator, with agents that do as the test says."""

from dataclasses import replace

import pytest

from aspire.agents.jobs import RefusedError
from aspire.agents.toolbox import Submission
from aspire.config import load_config
from aspire.contracts.errors import InputError
from aspire.evaluation.evaluator import Evaluator
from aspire.library.evidence import Evidence
from aspire.library.exchange import write_library
from aspire.library.library import open_library
from aspire.library.skill import parse_skill
from aspire_evosearch.admission import admit, with_usage
from aspire_evosearch.bench import Bench
from aspire_evosearch.results import Frozen
from aspire_evosearch.reverify import reverify, verify_known
from aspire_evosearch.verifier import draw_lessons
from lifting import GRASP, RAISE, RAISE_TOOL, SMALL_VERIFIER, SOLUTION, WITH_SKILL, Scripted, skill_text
from support import LIFT

pytestmark = pytest.mark.usefixtures("few_robosuite_seeds")
IMPORTS = "from skills import grasp_from_above, locate_object\n"


@pytest.fixture(scope="module")
def bench(tmp_path_factory, library):
    with Evaluator(tmp_path_factory.mktemp("governance")) as evaluator:
        yield Bench(LIFT, library, load_config(verifier=SMALL_VERIFIER), evaluator, {})


def lessons_of(bench, texts, program, grade=None):
    """A reporter proposes the texts, and a verifier runs the program."""

    def verifier(toolbox):
        if grade:
            toolbox.grade_skill(toolbox.read_skill(toolbox.job.proposals[0]).name, grade, "I say so.")
        toolbox.run(program)

    agent = Scripted(reporter=lambda toolbox: list(map(toolbox.propose_skill, texts)), verifier=verifier)
    bench = replace(bench, agents={"test": agent})
    first, final = (bench.complete(Submission(source, ""), "") for source in (GRASP, SOLUTION))
    programs = {"first": bench.library.link(GRASP), "program": bench.library.link(SOLUTION)}
    frozen = Frozen(environment="", agent="test", attempts=[], history=[], consulted=[], grades={}, **programs)
    return draw_lessons(bench, frozen, first, final)


def rule(bench, *report):
    library, rulings = admit(bench, lessons_of(bench, *report), bench.library)
    assert {skill.name for skill in library if skill.name not in bench.library} <= {
        r.skill for r in rulings if r.promoted
    }
    return library, {ruling.skill: ruling.reason for ruling in rulings}


@pytest.fixture(scope="module")
def taught(bench):
    """A bench whose library has `raise-tool`, and a frozen program that relies on its default."""
    library, rulings = rule(bench, [RAISE_TOOL], WITH_SKILL)
    assert rulings == {"raise-tool": "Verified, 2/2."}
    return replace(bench, library=with_usage(library, bench.run(library.link(WITH_SKILL), [101, 102], "")))


def test_a_wrong_skill_is_kept_out(bench):
    _, rulings = rule(bench, [RAISE_TOOL.replace("tune(0.1,", "tune(0.0,")], WITH_SKILL)
    assert rulings == {"raise-tool": "The verifier solved only 0/2."}


def test_an_unused_skill_is_kept_out(bench):
    _, rulings = rule(bench, [RAISE_TOOL], f"from skills import raise_tool\n{SOLUTION}")
    assert rulings == {"raise-tool": "The verifier did not use it."}


@pytest.mark.parametrize(
    "text",
    [
        skill_text("lift-cube", "", SOLUTION.removeprefix(IMPORTS), IMPORTS),
        RAISE_TOOL + "For example:\n\n    " + SOLUTION.replace("\n", "\n    ").replace('"', "'"),
    ],
    ids=["as code", "as prose"],
)
def test_the_finders_program_never_reaches_the_verifier(bench, text):
    with pytest.raises(RefusedError, match="whole program"):
        lessons_of(bench, [text], "")


def test_a_whole_solution_in_other_words_is_kept_out_with_what_builds_on_it(bench):
    whole = skill_text(
        "fetch", "what, height=0.12", f"open_gripper()\ngrasp_from_above(locate_object(what))\n{RAISE}", IMPORTS
    )
    wrapper = skill_text("fetch-if", "wanted, what", "return wanted and fetch(what)", "from skills import fetch\n")
    _, rulings = rule(bench, [whole], 'from skills import fetch\nopen_gripper()\nfetch("red cube")')
    assert "whole solution" in rulings["fetch"]
    program = 'from skills import fetch, fetch_if\nfetch_if(False, "")\nfetch("red cube")'
    assert rule(bench, [whole, wrapper], program)[1]["fetch-if"] == "It builds on fetch, which was not promoted."


def test_a_verification_holds_without_the_proposals_that_were_kept_out(bench):
    spare = skill_text("wait-a-moment", "", "close_gripper()")
    library, _ = rule(bench, [RAISE_TOOL, spare], f"from skills import wait_a_moment\n{WITH_SKILL}")
    assert ("wait-a-moment" in library, library.can_link(library["raise-tool"].evidence.verification.program)) == (
        False,
        True,
    )
    library, rulings = rule(
        bench, [spare, RAISE_TOOL], f"from skills import wait_a_moment\n{WITH_SKILL}wait_a_moment()", "wrong"
    )
    assert ("raise-tool" in library, "fails without" in rulings["raise-tool"]) == (False, True)


def test_a_duplicate_is_merged_whether_it_was_in_the_library_or_arrived_meanwhile(bench, taught):
    twin = (
        RAISE_TOOL.replace("raise-tool", "hoist")
        .replace("raise_tool", "hoist")
        .replace("height", "rise")
        .replace("0.1,", "0.105,")
    )
    program = WITH_SKILL.replace("raise_tool", "hoist")
    for start in (taught, bench):
        library, (ruling,) = admit(start, lessons_of(start, [twin], program), taught.library)
        assert ("hoist" in library, ruling.promoted) == (False, False)
        assert library["raise-tool"].evidence.rediscovered == {LIFT: "hoist"}


@pytest.mark.parametrize(("grade", "promoted"), [(None, False), ("useful", True), ("misleading", False)])
def test_advice_without_code_needs_the_verifiers_word(bench, grade, promoted):
    advice = "---\nname: lift-advice\ndescription: Advice on lifting.\n---\nA grasp alone lifts nothing.\n"
    assert ("lift-advice" in rule(bench, [advice], SOLUTION, grade)[0]) == promoted


def test_a_skill_that_was_called_but_never_had_its_case_is_kept_out(bench):
    assert "raise-tool" not in rule(bench, [RAISE_TOOL], WITH_SKILL, "not_applicable")[0]


def test_an_edit_is_accepted_only_if_no_program_gets_worse_and_can_be_undone(taught):
    verifiers = WITH_SKILL.replace("raise_tool()", "raise_tool(0.1)")
    library, rulings = rule(taught, [RAISE_TOOL.replace("tune(0.1,", "tune(0.0,")], verifiers)
    assert rulings == {"raise-tool": f"With this edit, a program for {LIFT} falls from 2/2 to 0/2."}
    assert library["raise-tool"].text == RAISE_TOOL

    harmless = RAISE_TOOL.replace("tune(0.1,", "tune(0.15,")
    lessons = lessons_of(taught, [harmless], verifiers)
    lessons.verified = [lessons.verified[0].noting(learned_from=["robosuite:cube_stack"])]
    library, _ = admit(taught, lessons, taught.library)
    assert (library["raise-tool"].text, library["raise-tool"].evidence.usage[LIFT].successes) == (harmless, 2)
    assert library.learned_only_from(lambda task: task == LIFT)["raise-tool"] == taught.library["raise-tool"]
    assert "raise-tool" not in library.learned_only_from(lambda task: task != LIFT)
    assert "since the task began" in admit(taught, lessons, library)[1][0].reason


def test_a_skill_that_no_run_taught_is_verified_only_if_the_verifier_uses_it(bench, tmp_path):
    write_library(tmp_path, bench.library, evidence=True)
    config = load_config(skills=str(tmp_path), tasks=LIFT, verifier=SMALL_VERIFIER)
    rulings = verify_known(config, ["lift-up", "turn_knob"], bench.evaluator)
    assert [(ruling.skill, ruling.promoted) for ruling in rulings] == [("lift-up", True), ("turn-knob", False)]
    assert [skill.name for skill in open_library(str(tmp_path)) if skill.evidence.verification] == ["lift-up"]
    with pytest.raises(InputError, match="Only a folder"):
        verify_known(load_config(tasks=LIFT), ["lift-up"], bench.evaluator)


def test_reverify_retires_what_no_longer_holds_and_restores_it(taught, tmp_path):
    above = skill_text("lift-twice", "", "raise_tool()\nraise_tool()", "from skills import raise_tool\n")
    write_library(tmp_path, taught.library.plus([parse_skill(above, "test", Evidence())]), evidence=True)
    config, file = load_config(skills=str(tmp_path)), tmp_path / "grasp-from-above/SKILL.md"
    sound = file.read_text()
    for text, status in [(sound.replace('*item["centre"]', '*item["centre"] + 0.1'), "retired"), (sound, "verified")]:
        file.write_text(text)
        assert [(check.skill, check.status) for check in reverify(config, [], taught.evaluator)] == [
            ("raise-tool", status)
        ]
        library = open_library(str(tmp_path))
        assert library.can_link(WITH_SKILL)
        assert ["raise-tool" in library.active(), "lift-twice" in library.active()] == [status == "verified"] * 2

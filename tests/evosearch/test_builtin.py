from dataclasses import replace

import pytest

from aspire.agents.agent import Workplace
from aspire.agents.jobs import Job, Version
from aspire.agents.toolbox import Toolbox
from aspire.contracts.errors import InputError
from aspire.episodes.record import Diagnosis, Failure, Outcome
from aspire.library.library import Library
from aspire.library.skill import Evidence, parse_skill
from aspire_evosearch.builtin.agent import BuiltinAgent
from aspire_evosearch.builtin.errors import NothingFitsError
from aspire_evosearch.builtin.mutations import propose
from aspire_evosearch.builtin.plan import describe_change
from aspire_evosearch.builtin.repair_table import listed_repairs, read_table
from aspire_evosearch.builtin.repairs import repairs
from aspire_evosearch.builtin.rules import is_a_lesson, write_rules
from aspire_evosearch.builtin.situation import read_situation
from support import TASK

ONE = "put the bowl next to the plate in the basket"
TWO = "put both the bowl and the milk in the basket"
SHAPES = {
    "bowl": ["wide", "squat", "hollow"],
    "milk": ["narrow", "tall", "solid"],
    "basket": ["wide", "tall", "hollow"],
}
SOLVED = [Outcome.model_construct(seed=51, task_success=True, diagnosis=None)]


def seen(instruction, library, shapes=SHAPES):
    """The situation after a look at the objects."""
    situation = read_situation(instruction, library)
    measured = {line.item: shapes.get(line.item.phrase, []) for line in situation.lines if line.step == "locate"}
    return replace(situation, measured=measured)


def first_program(situation):
    return situation.program(situation.first_plan())


def failing(source, failure, at=None):
    """A version whose one episode went wrong on the last line that holds the text `at`."""
    line = at and source[: source.rindex(at)].count("\n") + 1
    diagnosis = Diagnosis(failure=failure, summary="", line=line)
    return Version(source, "", [Outcome.model_construct(seed=51, task_success=False, diagnosis=diagnosis)])


def skill(name, metadata, code, table=""):
    text = f"---\nname: {name}\ndescription: A test.\nmetadata: {{{metadata}}}\n---\n{table}\n```python\n{code}\n```"
    return parse_skill(text, "test", Evidence())


def soft_down(changes):
    code = (
        "from skills import set_down\ndef soft_down(held, target, go=tune(0.0, -1, 1)):\n    set_down(held, target, go)"
    )
    table = f"| Stalled | `{changes}` | why |\n| stalled | `go=0.5` | why |"
    return skill("soft-down", "step: place, refines: set-down, suits: Wide", code, table)


def test_what_an_action_changes_is_located_after_it_and_all_else_first(library):
    assert first_program(seen("open the top drawer and put the bowl in it and close it", library)).splitlines()[2:] == [
        'top_drawer_handle = locate_object("top drawer handle")',
        'cabinet = locate_object("cabinet")',
        'bowl = locate_object("bowl")',
        "pull_drawer_open(top_drawer_handle, cabinet)",
        'top_drawer = locate_object("top drawer")',
        "travel_to(bowl)",
        "held = grasp_by_rim(bowl)",
        "carry_swiftly(held, top_drawer)",
        "set_down(held, top_drawer)",
        "push_drawer_shut(top_drawer, cabinet)",
    ]


def test_an_object_that_was_moved_is_looked_for_where_it_went(library):
    source = first_program(seen("put the bowl on the plate and put the milk in the bowl", library))
    assert source.index("set_down(held, plate)") < source.index('bowl_2 = locate_object("bowl", "on", ["plate"])')


def test_each_grasp_is_chosen_by_its_own_objects_shape_or_kind(library):
    source = first_program(seen("put the bowl and the milk and the pan in the basket", library))
    grasps = [line for line in source.splitlines() if line.startswith("held")]
    assert grasps == ["held = grasp_by_rim(bowl)", "held = grasp_from_above(milk)", "held = grasp_by_handle(pan)"]


@pytest.mark.parametrize(
    ("instruction", "missing", "named"),
    [
        ("turn on the stove", "turn-knob", "`turn`"),
        ("open the microwave", "swing-door-open", "`open` that suits `door`"),
        ("put the bowl in the top drawer and close it", "push-drawer-shut", "`close` that suits `drawer`"),
        ("push the plate to the front of the stove", "push-to-spot", "`push`"),
        ("put the bowl to the left of the plate", "find-spot", "`spot`"),
        ("pick up the bowl", "lift-up", "`lift`"),
    ],
)
def test_a_step_without_a_skill_is_named(library, instruction, missing, named):
    with pytest.raises(NothingFitsError, match=f"no skill for the step {named}"):
        seen(instruction, Library(known for known in library if known.name != missing)).first_plan()


def test_optional_steps_are_left_out_if_no_skill_serves_them(library):
    lesser = Library(known for known in library if known.name not in ("travel-to", "share-space"))
    assert [line.step for line in seen(TWO, lesser).lines] == ["locate"] * 3 + ["grasp", "carry", "place"] * 2


def test_a_new_skill_is_picked_up_by_its_step_and_what_it_suits(library):
    slide_in = skill("slide-in", "step: place, suits: to-covered", "def slide_in(load, oven): pass")
    richer = library.plus([slide_in])
    assert "slide_in(held, microwave)" in first_program(seen("put the bowl in the microwave", richer))
    assert "slide_in" not in first_program(seen(ONE, richer))


@pytest.mark.parametrize(
    ("metadata", "code"),
    [
        ("step: gasp", "def odd(item): pass"),
        ("step: grasp", "def odd(): pass"),
        ("step: grasp", "def odd(item, height): pass"),
        ("step: grasp", "def odd(item, *, height): pass"),
        ("step: grasp", "def odd(item=tune(1, 0, 2)): pass"),
        ("step: grasp", "def odd(item, height=tune(1, 0, 1e999)): pass"),
        ("step: grasp", "def odd(item, height=tune(1j, 0, 2)): pass"),
        ("step: grasp", "from skills import nowhere\ndef odd(item): pass"),
        ("step: grasp, refines: nowhere", "def odd(item): pass"),
        ("step: grasp, refines: odd", "def odd(item): pass"),
        ("step: locate", "def odd(phrase): pass"),
    ],
)
def test_a_skill_that_cannot_be_used_is_passed_over(library, metadata, code):
    odd = skill("odd", f"{metadata}, suits: wide squat", code)
    situation = seen(ONE, library.plus([odd]))
    assert all(odd not in situation.skills(line) for line in situation.lines)


@pytest.mark.parametrize(
    ("changes", "message"),
    [("og=1", "Unknown parameter 'og'"), ("held=1", "'held'"), ("go=2 cm", "no number"), ("go=1e999", "no number")],
)
def test_a_mistake_in_a_repair_table_is_named_by_the_check_and_passed_over_by_the_agent(library, changes, message):
    with pytest.raises(InputError, match=f"line 6, .*{message}"):
        read_table(soft_down(changes))
    assert listed_repairs(soft_down(changes), library, Failure.STALLED) == [{"go": 0.5}]


def test_every_starter_skill_that_names_a_step_lists_repairs(library):
    assert all(read_table(known) for known in library if "step" in known.metadata)


@pytest.mark.parametrize(
    ("instruction", "failure", "at", "repaired_line"),
    [
        (ONE, Failure.DROPPED, "carry_over(", "grasp_by_rim(bowl, depth=tune(0.032, 0.005, 0.04), inset=tune(0.014,"),
        (ONE, Failure.STALLED, "carry_over(", "carry_over(held, basket, clearance=tune(0.08,"),
        (ONE, Failure.STALLED, "grasp_by_rim(", "grasp_by_rim(bowl, depth=tune(0.012,"),
        (TWO, Failure.DROPPED, "carry_swiftly(held, spot)", "grasp_by_rim(bowl, depth=tune(0.032,"),
        (TWO, Failure.DROPPED, "carry_swiftly(held, spot_2)", "grasp_from_above(milk, depth=tune(0.038,"),
        (TWO, Failure.STALLED, "travel_to(", "travel_to(milk, clearance=tune(0.06,"),
        ("close the top drawer", Failure.CLOSED_ON_NOTHING, "push_drawer_shut(", "cabinet, lean=tune(50,"),
    ],
)
def test_the_diagnosis_picks_the_action_and_its_repair(library, instruction, failure, at, repaired_line):
    situation = seen(instruction, library)
    first = first_program(situation)
    repaired = situation.program(next(repairs(situation, failing(first, failure, at), failure)))
    (changed,) = set(repaired.splitlines()) - set(first.splitlines())
    assert repaired_line in changed


def test_a_tuned_program_is_read_whatever_its_layout(library):
    situation = seen(TWO, library)
    tuned = first_program(situation).replace('"', "'").replace("(milk)\nc", "(\n milk, turn=tune(-30, -45, 0),\n)\nc")
    tuned = tuned.replace("'bowl')", "'bowl', rank=1)").replace("spot_2)", "spot_2, )")
    change = describe_change(situation.first_plan(), situation.read(tuned))
    assert change == "locate-object rank=1, grasp-from-above turn=-30"
    repaired = next(repairs(situation, failing(tuned, Failure.STALLED, "turn="), Failure.STALLED))
    assert describe_change(situation.read(tuned), repaired) == "grasp-from-above depth=0.012 turn=-30"


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("set_down(held, basket)", ""),
        ("set_down(held, basket)", "open_gripper()"),
        ("set_down(held, basket)", "set_down(held, bowl)"),
        ("set_down(held, basket)", "carry_over(held, basket)"),
        ("set_down(held, basket)", "set_down(held, basket, gap=0.01 * 2)"),
        ("set_down(held, basket)", "set_down(held, basket, gap='low')"),
        ("set_down(held, basket)", "set_down(held, basket, **{})"),
        ("set_down(held, basket)", "set_down(held, basket"),
        ("held =", "thing ="),
    ],
)
def test_another_agents_program_is_declined(library, ours, theirs):
    situation = seen(ONE, library)
    with pytest.raises(NothingFitsError, match="another agent"):
        situation.read(first_program(situation).replace(ours, theirs))


@pytest.mark.parametrize("instruction", [ONE, TWO])
def test_candidates_are_new_within_bounds_and_read_back_as_written(library, instruction):
    situation = seen(instruction, library)
    first = first_program(situation)
    parents = [failing(first, Failure.GOAL_MISSED)]
    sources = [candidate.source for candidate in propose(situation, parents, [first], 1000)]
    assert 7 < len(sources) == len(set(sources) - {first}) < 1000
    assert [candidate.source for candidate in propose(situation, parents, sources[:3], 7)] == sources[3:10]
    assert propose(situation, parents, sources, 7) == []
    for source in sources:
        plan = situation.read(source)
        assert situation.program(plan) == source
        bounds = [(choice.settings[name], t) for choice in plan for name, t in choice.skill.tunables.items()]
        assert all(tunable.low <= value <= tunable.high for value, tunable in bounds)


def test_candidates_are_repairs_bolder_repairs_and_crosses(library):
    situation = seen(ONE, library)
    first = first_program(situation)
    mate = first.replace("set_down(held, basket", "set_down(held, basket, reach=0.01")
    parents = [failing(source, Failure.STALLED, "carry_over(") for source in (first, "carry_over()", mate)]
    assert [candidate.hypothesis for candidate in propose(situation, parents, [], 3)] == [
        "carry-over clearance=0.08",
        "set-down reach=0.01",
        "carry-over clearance=0.17",
    ]


def rules_for(situation, *edits):
    first = frozen = first_program(situation)
    for call, keyword in edits:
        frozen = frozen.replace(call, f"{call[:-1]}, {keyword})")
    texts = write_rules(situation, failing(first, Failure.DROPPED), Version(frozen, "", SOLVED))
    return [parse_skill(text, "rule", Evidence()) for text in texts]


def test_a_rule_serves_its_kind_of_object_only_and_a_revision_replaces_it(library):
    for expected, depth in [("grasp-by-rim-wide-squat-hollow", 0.03), ("grasp-by-rim-wide-squat-hollow-2", 0.035)]:
        library = library.plus(rules_for(seen(ONE, library), ("(bowl)", f"depth={depth}")))
        grasp = seen(ONE, library).first_plan()[2]
        assert (grasp.skill.name, grasp.settings["depth"]) == (expected, depth)
    assert seen(ONE, library, {"bowl": ["wide", "flat"]}).first_plan()[2].skill.name == "grasp-by-rim"


def test_a_sequence_gives_a_rule_for_each_changed_step_that_a_fresh_agent_then_uses(library):
    instruction = "open the top drawer and put the left bowl in it"
    edits = [("cabinet)", "pitch=-10"), ('"left")', "rank=1"), ("set_down(held, top_drawer)", "gap=0.03")]
    rules = rules_for(seen(instruction, library), *edits)
    assert [rule.metadata["step"] for rule in rules] == ["open", "place"]
    fresh = first_program(seen(instruction, library.plus(rules)))
    assert all(f"{rule.function}(" in fresh for rule in rules)
    assert not any(word in rule.text for rule in rules for word in ("bowl", "locate_object", "51"))


def test_a_users_refinement_gets_only_repairs_that_fit_and_a_rule_that_calls_it(library):
    soft = soft_down("go = -2e-2")
    assert listed_repairs(soft, library, Failure.STALLED) == [{"go": -0.02}, {"go": 0.5}]
    (rule,) = rules_for(seen(ONE, library.plus([soft])), ("soft_down(held, basket)", "go=-0.02"))
    assert "return soft_down(held, target, go=go)" in rule.text


@pytest.fixture
def work(evaluator, config, library):
    def work(role, versions=(), library=library):
        job = Job("test", role, TASK, library, [1001], programs=1, submissions=4, versions=versions)
        toolbox = Toolbox(job, evaluator, config.conditions)
        BuiltinAgent(Workplace(config, evaluator)).work(toolbox)
        return toolbox

    return work


@pytest.mark.parametrize("role", ["proposer", "reporter"])
def test_the_agent_gives_up_on_another_agents_programs(work, role):
    toolbox = work(role, [failing("open_gripper()", Failure.GOAL_MISSED), Version("close_gripper()", "", SOLVED)])
    assert (toolbox.submitted, toolbox.report.proposals) == ([], {})
    assert "another agent" in toolbox.notes


@pytest.mark.parametrize("outcomes", [SOLVED, failing("", Failure.DROPPED).outcomes], ids=["solved", "unsolved"])
def test_the_reporter_proposes_nothing_without_a_gain(work, outcomes):
    toolbox = work("reporter", [Version("first", "", outcomes), Version("frozen", "", outcomes)])
    assert (toolbox.report.proposals, toolbox.notes) == ({}, "")


def test_a_locating_skill_that_fails_is_passed_over(work, library):
    blind = skill("blind", "step: locate", "def blind(phrase, relation='', landmarks=()): return {'traits': 3}")
    toolbox = work("actor", library=Library([blind, *library]))
    assert "blind" not in toolbox.submitted[0].source
    blinded = Library([blind, *(known for known in library if known.name != "locate-object")])
    assert "`traits` is a list" in work("actor", library=blinded).notes


def test_an_empty_library_is_said(work):
    assert work("actor", library=Library()).notes == "The library has no skill for the step `locate`."


@pytest.mark.parametrize(("failed", "trials", "expected"), [(2, 15, False), (3, 15, True), (2, 2, True)])
def test_a_seed_or_two_of_many_make_no_rule(failed, trials, expected):
    def version(failed):
        outcomes = [SOLVED[0].model_copy(update={"seed": n, "task_success": n >= failed}) for n in range(trials)]
        return Version("", "", outcomes)

    assert is_a_lesson(version(failed), version(0)) is expected

import random

import pytest

from aspire.agents.jobs import Version
from aspire.contracts.errors import InputError
from aspire.episodes.record import Diagnosis, Failure, Outcome
from aspire.library.skill import Evidence, parse_skill
from aspire_evosearch.builtin.instruction import Reference, Transfer, read_transfer
from aspire_evosearch.builtin.mutations import propose
from aspire_evosearch.builtin.plan import read_plan
from aspire_evosearch.builtin.repair_table import listed_repairs
from aspire_evosearch.builtin.repairs import repairs
from aspire_evosearch.builtin.rules import write_rules
from aspire_evosearch.builtin.situation import Situation

TRANSFER = Transfer(Reference("bowl", "next to", ("plate",)), Reference("basket"))


@pytest.fixture
def situation(library):
    return Situation(TRANSFER, library, ("wide", "squat", "hollow"), ("to-wide", "to-tall", "to-hollow"))


def failing(source, failure, skill):
    diagnosis = Diagnosis(failure=failure, summary="", skill=skill)
    return Version(source, "", [Outcome.model_construct(seed=51, task_success=False, diagnosis=diagnosis)])


@pytest.mark.parametrize(
    ("instruction", "item", "target"),
    [
        ("Pick the cream cheese and place it in the basket", Reference("cream cheese"), "basket"),
        ("Put the wine bottle on the top of the drawer.", Reference("wine bottle"), "cabinet"),
        ("put the yellow and white mug on the stove", Reference("yellow and white mug"), "stove burner"),
        (
            "Pick the bowl not between the plate and the ramekin and place it on the plate",
            Reference("bowl", "not between", ("plate", "ramekin")),
            "plate",
        ),
        (
            "Pick up the bowl in the top layer of the wooden cabinet and put it on the plate",
            Reference("bowl", "in", ("top drawer",)),
            "plate",
        ),
    ],
)
def test_a_transfer_is_read(instruction, item, target):
    assert read_transfer(instruction) == Transfer(item, Reference(target))


@pytest.mark.parametrize(
    "instruction",
    [
        "Turn on the stove",
        "put both pots on the stove",
        "put the mug in the microwave and close it",
        "",
        "put a on b and put c on d",
    ],
)
def test_other_instructions_are_declined(instruction):
    assert read_transfer(instruction) is None


def test_the_grasp_is_chosen_by_the_objects_shape(library):
    assert [Situation(TRANSFER, library, (trait,)).choose("grasp").skill.name for trait in ("wide", "narrow")] == [
        "grasp-by-rim",
        "grasp-from-above",
    ]


@pytest.mark.parametrize(
    ("failure", "skill", "step", "arguments"),
    [
        (Failure.DROPPED, "carry_over", "grasp", {"depth": 0.032, "inset": 0.014}),
        (Failure.STALLED, "carry_over", "carry", {"clearance": 0.08}),
        (Failure.STALLED, "grasp_by_rim", "grasp", {"depth": 0.012}),
    ],
)
def test_the_diagnosis_picks_the_repair(situation, failure, skill, step, arguments):
    repaired = next(repairs(situation, situation.first_plan(), failure, failing("", failure, skill).failed))
    assert repaired[step].arguments == arguments


@pytest.mark.parametrize("seed", range(10))
def test_candidates_are_new_within_bounds_and_read_back_as_written(situation, library, seed):
    first = situation.program(situation.first_plan())
    parent = failing(first, Failure.GOAL_MISSED, None)
    sources = [candidate.source for candidate in propose(situation, [parent], [first], 7, random.Random(seed))]
    assert len({first, *sources}) == 8
    for source in sources:
        plan = read_plan(source, library)
        assert situation.program(plan) == source
        bounds = [(choice.settings[name], t) for choice in plan.values() for name, t in choice.skill.tunables.items()]
        assert all(tunable.low <= value <= tunable.high for value, tunable in bounds)


def test_a_rule_serves_its_kind_of_object_only_and_a_revision_replaces_it(situation):
    for expected, depth in [("grasp-by-rim-wide-squat-hollow", 0.03), ("grasp-by-rim-wide-squat-hollow-2", 0.035)]:
        plan = situation.first_plan()
        first = failing(situation.program(plan), Failure.DROPPED, "carry_over")
        frozen = Version(situation.program({**plan, "grasp": plan["grasp"].changed({"depth": depth})}), "", [])
        (text,) = write_rules(situation, first, frozen)
        library = situation.library.plus([parse_skill(text, "rule", Evidence())])
        situation = Situation(TRANSFER, library, situation.item_traits)
        assert (situation.choose("grasp").skill.name, situation.choose("grasp").settings["depth"]) == (expected, depth)
    assert Situation(TRANSFER, library, ("wide", "flat")).choose("grasp").skill.name == "grasp-by-rim"


def soft_down(changes):
    text = f"""---
name: soft-down
description: Sets down softly.
metadata: {{step: place, refines: set-down, suits: Wide}}
---
| Stalled | `{changes}` | why |
```python
from skills import set_down
def soft_down(held, target, go=tune(0.0, -1, 1)):
    set_down(held, target, gap=go)
```"""
    return parse_skill(text, "test", Evidence())


def test_a_users_refinement_gets_only_repairs_that_fit_and_a_rule_that_calls_it(library):
    soft = soft_down("go = -2e-2")
    situation = Situation(TRANSFER, library.plus([soft]), ("wide",))
    assert listed_repairs(soft, situation.library, Failure.STALLED) == [{"go": -0.02}]
    plan = situation.first_plan()
    frozen = Version(situation.program({**plan, "place": plan["place"].changed({"go": -0.02})}), "", [])
    (rule,) = write_rules(situation, failing(situation.program(plan), Failure.STALLED, None), frozen)
    assert "return soft_down(held, target, go=go)" in rule


@pytest.mark.parametrize(("changes", "message"), [("og=1", "Unknown parameter 'og'"), ("go=2 cm", "no number")])
def test_a_mistake_in_a_repair_table_is_named(library, changes, message):
    with pytest.raises(InputError, match=f"soft-down.*{message}"):
        listed_repairs(soft_down(changes), library, Failure.STALLED)

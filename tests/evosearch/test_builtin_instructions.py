import re
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aspire.evaluation.tasks import all_tasks, benchmark_of
from aspire_evosearch.builtin.errors import NothingFitsError
from aspire_evosearch.builtin.instruction import Action, read_actions
from aspire_evosearch.builtin.references import Reference
from aspire_evosearch.builtin.situation import read_situation


def named(name):
    """A reference, from its phrase or from a tuple of phrase, relation and landmarks."""
    return Reference(name) if isinstance(name, str) else Reference(*name[:2], name[2:])


def put(item, where, target):
    return Action("put", named(item), where, named(target))


def operate(verb, part, body):
    return Action(verb, named(part), target=named(body))


PARSES = {
    "Pick the cream cheese and place it in the basket": [put("cream cheese", "in", "basket")],
    "grab milk and put into basket": [put("milk", "in", "basket")],
    "Put the wine bottle on the top of the drawer.": [put("wine bottle", "on", "cabinet")],
    "put the yellow and white mug on the stove": [put("yellow and white mug", "on", "stove burner")],
    "Pick up the red cube and lift it": [Action("pick", named("red cube"))],
    "Pick the bowl not between the plate and the ramekin and place it on the plate": [
        put(("bowl", "not between", "plate", "ramekin"), "on", "plate")
    ],
    "Pick up the bowl in the top layer of the wooden cabinet and put it on the plate": [
        put(("bowl", "in", "top drawer"), "on", "plate")
    ],
    "grab the bowl beside the cookie box and set it on plate": [put(("bowl", "next to", "cookie box"), "on", "plate")],
    "lift bowl from stove and set on plate": [put(("bowl", "on", "stove burner"), "on", "plate")],
    "lift the bowl from the table center and put it on the plate": [put(("bowl", "from", "table"), "on", "plate")],
    "put the middle black bowl on top of the cabinet": [put(("black bowl", "middle"), "on", "cabinet")],
    "stack the bowl at the front on the bowl in the middle": [put(("bowl", "front"), "on", ("bowl", "middle"))],
    "pick up the book on the left and place it on the cabinet shelf": [put(("book", "left"), "on", "inner shelf")],
    "put the frying pan under the cabinet shelf": [put("frying pan", "under", "cabinet shelf")],
    "pick up the book and place it in the back compartment of the caddy": [put("book", "in", "back compartment")],
    "put the pudding to the left of the plate": [put("pudding", "left", "plate")],
    "pick up the mug and put the mug in the middle of the plate": [put("mug", "in", "plate")],
    "put the mug and the bowl on the plate and move them to the tray": [
        put(item, "on", target) for target in ("plate", "tray") for item in ("mug", "bowl")
    ],
    "put the mug behind the plate": [put("mug", "back", "plate")],
    "put the mug next to the plate": [put("mug", "next to", "plate")],
    "put the mug next to the plate on the stove": [put(("mug", "next to", "plate"), "on", "stove burner")],
    "move the plate to the stove\N{RIGHT SINGLE QUOTATION MARK}s front": [put("plate", "front", "stove")],
    "Push the plate to the front of the stove": [Action("push", named("plate"), "front", named("stove"))],
    "Open the middle layer of the drawer": [operate("open", "middle drawer", "cabinet")],
    "open the cabinet's middle drawer": [operate("open", "middle drawer", "cabinet")],
    "close the microwave": [operate("close", "microwave door", "microwave")],
    "open the door of the microwave": [operate("open", "microwave door", "microwave")],
    "Turn off the stove": [operate("turn off", "stove knob", "stove")],
    "switch stove on and put moka pot on it": [
        operate("turn on", "stove knob", "stove"),
        put("moka pot", "on", "stove burner"),
    ],
    "put the pot on the stove, then turn it on": [
        put("pot", "on", "stove burner"),
        operate("turn on", "stove knob", "stove"),
    ],
    "Open the top layer of the drawer and put the bowl inside": [
        operate("open", "top drawer", "cabinet"),
        put("bowl", "in", "top drawer"),
    ],
    "close the top drawer of the cabinet and put the bowl on top of it": [
        operate("close", "top drawer", "cabinet"),
        put("bowl", "on", "cabinet"),
    ],
    "put the butter at the back in the top drawer of the cabinet and close it": [
        put(("butter", "back"), "in", "top drawer"),
        operate("close", "top drawer", "cabinet"),
    ],
    "place mug in microwave and close door": [
        put("mug", "in", "microwave"),
        operate("close", "microwave door", "microwave"),
    ],
    "put both the soup and the butter in the basket": [put("soup", "in", "basket"), put("butter", "in", "basket")],
    "put both moka pots on the stove": [put(("moka pot", side), "on", "stove burner") for side in ("left", "right")],
    "place white mug on left plate and yellow-white mug on right plate": [
        put("white mug", "on", ("plate", "left")),
        put("yellow white mug", "on", ("plate", "right")),
    ],
    "place white mug on plate and chocolate pudding to right": [
        put("white mug", "on", "plate"),
        put("chocolate pudding", "right", "plate"),
    ],
    "stack the left bowl on the right bowl and place them in the tray": [
        put(("bowl", "right"), "in", "tray"),
        put(("bowl", "left"), "on", ("bowl", "in", "tray")),
    ],
    "pick up the soup and the butter and put them in the tray": [
        put("soup", "in", "tray"),
        put("butter", "in", "tray"),
    ],
}


@pytest.mark.parametrize(("instruction", "actions"), PARSES.items())
def test_each_kind_of_instruction_is_read(instruction, actions):
    assert read_actions(instruction) == actions


def test_every_libero_instruction_becomes_a_short_program_unless_it_goes_under_a_roof(library):
    instructions = {benchmark_of(task).instruction(task) for task in all_tasks() if task.startswith("libero")}
    assert len(instructions) > 150
    for instruction in instructions:
        situation = read_situation(instruction, library)
        if re.search("in (the )?microwave|cabinet shelf", instruction):
            with pytest.raises(NothingFitsError, match=r"step `place` that suits .*to-covered"):
                situation.first_plan()
        else:
            source = situation.program(situation.first_plan())
            assert situation.read(source) == situation.first_plan()
            assert library.link(source).skills
            assert len(source.splitlines()) <= 15


@pytest.mark.parametrize(
    ("instruction", "reason"),
    [
        ("", "It begins with ''"),
        ("Wipe the brown spill off the table", "It begins with 'wipe'"),
        ("do not open the drawer", "It begins with 'do'"),
        ("Lift the pot by its two handles, one with each arm", "one arm"),
        ("put the bowl on the plate and wipe the spill on the table", "'wipe the spill'"),
        ("put the bowl on the plate without the mug", "'plate without the mug'"),
        ("put the bowl", "where the bowl goes"),
        ("put it on the plate", "which object"),
        ("pick up the mug and open the microwave", "the mug has no destination"),
        ("pick up the mug and the bowl", "where the mug goes"),
        ("pick up the mug and put the bowl on the plate", "where the mug goes"),
        ("grab the mug and grab the bowl and put it on the plate", "where the mug goes"),
        ("pick the bowl between the plate", "after 'between'"),
        ("open the jar", "a drawer or a door"),
        ("turn the bowl over", "only on or off"),
    ],
)
def test_other_instructions_are_declined_with_the_reason(instruction, reason):
    with pytest.raises(NothingFitsError, match=reason):
        read_actions(instruction)


NAMES = st.sampled_from(["bowl", "moka pot", "yellow and white mug", "cream cheese box", "plate", "wooden tray"])
SIDES = st.sampled_from(["left", "right", "front", "back"])


@st.composite
def transfers(draw):
    """A clause in one of its many wordings, with what it means."""
    article = draw(st.sampled_from(["the ", "a ", ""]))
    item, target, side = draw(NAMES), draw(NAMES), draw(SIDES)
    said, meant = draw(
        st.sampled_from([(item, item), *((text, (item, side)) for text in (f"{side} {item}", f"{item} at the {side}"))])
    )
    wordings = {"on": "on", "on top of": "on", "onto": "on", "into": "in", "inside": "in", f"to the {side} of": side}
    preposition = draw(st.sampled_from(list(wordings)))
    form = draw(
        st.sampled_from(["put {}", "Place {}", "pick up {} and set it", "grab {} and put", "take {}, then move it"])
    )
    return f"{form.format(article + said)} {preposition} {article}{target}", put(meant, wordings[preposition], target)


@given(st.lists(transfers(), min_size=1, max_size=3), st.sampled_from([" and ", ", then ", ", and then "]))
def test_any_wording_of_a_sequence_is_read_as_it_was_meant(clauses, joint):
    assert read_actions(joint.join(text for text, _ in clauses)) == [action for _, action in clauses]


WORDS = sorted({word for instruction in PARSES for word in instruction.split()} | {"é", "3", "class", "held", '"', "@"})


@given(st.sampled_from(list(PARSES)), st.lists(st.tuples(st.integers(0, 12), st.sampled_from(WORDS)), max_size=3))
def test_a_garbled_instruction_is_declined_or_becomes_a_valid_program(library, instruction, edits):
    words = instruction.split()
    for place, word in edits:
        words[place : place + place % 2] = [word]
    try:
        situation = read_situation(" ".join(words), library)
        plan = situation.first_plan()
    except NothingFitsError as reason:
        assert str(reason).endswith(".")
    else:
        assert situation.read(situation.program(plan)) == plan


@pytest.mark.parametrize("filler", ["the bowl on ", "between the ", "a's ", "and ", "x", " ", "left of the "])
@pytest.mark.parametrize("repeats", [30, 200_000])
def test_long_input_costs_little(filler, repeats):
    start = time.process_time()
    with pytest.raises(NothingFitsError):
        read_actions(f"put {filler * repeats}")
    assert time.process_time() - start < 2

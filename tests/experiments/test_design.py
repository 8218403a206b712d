import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aspire.config import load_config
from aspire.contracts.errors import InputError
from aspire.experiments.design import read_experiment
from aspire.experiments.sweep import Sweep
from aspire.files import shipped
from aspire_evosearch.learner import CampaignLearner
from support import aspire

FILE = """settings:
  tasks: libero_goal_swap:8
  search: {rounds: 2, parents: 2}
arms:
  plain:
  bare: {skills: none}
grid:
  search.rounds: [0, 1]
  agent: [builtin, "builtin,anthropic"]
repeats: 3
"""


@pytest.fixture
def plan(tmp_path):
    def plan(content, **options):
        (tmp_path / "mine.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
        experiment = read_experiment(str(tmp_path / "mine.yaml"), options)
        return experiment, Sweep(experiment, CampaignLearner())

    return plan


@pytest.mark.parametrize(
    "saved", [FILE, f"\n{FILE}".replace("\n", "\r\n").encode("utf-8-sig")], ids=["clean", "windows"]
)
def test_arms_are_crossed_with_the_grid_on_top_of_the_settings(plan, saved):
    experiment, sweep = plan(saved, protocol="paper")
    last = experiment.arms[-1]
    assert (len(experiment.arms), last.name) == (8, "bare search.rounds=1 agent=builtin,anthropic")
    assert (last.config.search.rounds, last.config.search.parents, last.config.skills, last.config.protocol) == (
        1,
        2,
        "none",
        "paper",
    )
    free, paid = list(sweep.estimates().values())[:2]
    assert (free.least_episodes, free.most_dollars, paid.most_dollars) == (3 * (15 + 15 + 50), 0, 3 * 30)


def test_one_program_on_a_frozen_library_has_an_exact_estimate():
    estimate = Sweep(read_experiment("shipped-libraries", {}), CampaignLearner()).estimates()["0 tasks"]
    assert estimate.least_episodes == estimate.most_episodes == 20 * (15 + 50)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("repeats", "repeat", "Unknown key 'repeat'. Did you mean 'repeats'"),
        ("search.rounds", "search.round", "Unknown setting 'round'. Did you mean 'rounds'"),
        ("skills: none", "program: x.py", "Unknown setting 'program'"),
        ("[0, 1]", "[]", "The grid is empty, since `search.rounds` has no values"),
        ("[0, 1]", "3", "grid.search.rounds: Input should be a valid list"),
        ("[0, 1]", "[0, 0]", "Two arms are named"),
        ("[0, 1]", str(list(range(1000))), "more than the limit of 10,000 runs"),
        (FILE, "", "names no arm"),
        ("swap:8", "swap:80", "The arm `plain.*Valid choices: libero_goal_swap:0"),
        ("skills: none", "skills_from: {arm: later, after_tasks: 1}", "Unknown earlier learning arm 'later'"),
        ("skills: none", "agent_per_seed: heldout", "No agent may see seed 1 "),
        ("skills: none", "linking: false", "builtin only calls skills"),
        ("  bare:", "  plain:", "line 6: .*`plain` is given twice"),
        ("skills: none", "search: {rounds: 4}", "`search.rounds` is set both by the arm `bare` and by the grid"),
        ("skills: none", "repeats: 2", "`repeats` belongs at the top"),
        ("skills: none", "programs: null", "names no file"),
        ("skills: none", "seeds: [1, 2]", "`seeds` is for `programs`"),
        ("search.rounds: [0, 1]", "search: {rounds: [0, 1]}", "write `search.NAME"),
        ("repeats: 3", "baseline: best", "Unknown baseline 'best'"),
    ],
    ids=lambda case: case[:20],
)
def test_a_mistake_is_named_before_anything_runs(plan, old, new, message):
    with pytest.raises(InputError, match=message):
        plan(FILE.replace(old, new))


def test_an_option_cannot_flatten_what_the_arms_differ_in(plan):
    with pytest.raises(InputError, match="differ in `skills`"):
        plan(FILE, skills="starter")


def test_what_cannot_be_compared_is_refused_before_it_runs(plan):
    for sweep in (
        plan(FILE.replace("skills: none", "protocol: paper"))[1],
        plan(FILE.replace("skills: none", "tasks: robosuite"))[1],
    ):
        with pytest.raises(InputError, match=r"differ in their (protocol|tasks)"):
            sweep.check_comparable()


def test_an_arm_inherits_within_its_cell_of_the_grid(plan):
    experiment, _ = plan(FILE.replace("skills: none", "skills_from: {arm: plain, after_tasks: 1}"))
    assert experiment.arms[-1].extras.skills_from.arm == experiment.arms[3].name


def test_another_command_or_other_prompts_make_another_arm(tmp_path):
    def identity(**settings):
        return CampaignLearner().identify(load_config(agent="external", **settings))

    assert identity(external={"command": ["one"]}) != identity(external={"command": ["two"]})
    (tmp_path / "actor.md").write_text("One.")
    before = identity(prompts=tmp_path)
    assert identity(prompts=tmp_path / "." / ".." / tmp_path.name) == before
    (tmp_path / "actor.md").write_text("Two.")
    assert identity(prompts=tmp_path) != before


@given(start=st.integers(0, len(FILE)), length=st.integers(0, 12), insert=st.text(":-[]{}., \n1x", max_size=4))
def test_a_damaged_file_is_read_or_gives_an_input_error(tmp_path_factory, start, length, insert):
    file = tmp_path_factory.mktemp("design") / "damaged.yaml"
    file.write_text(FILE[:start] + insert + FILE[start + length :])
    try:
        assert read_experiment(str(file), {}).arms
    except InputError as error:
        assert "damaged.yaml" in str(error)


@pytest.mark.parametrize("name", sorted(file.stem for file in shipped("configs").glob("experiments/*.yaml")))
def test_each_shipped_experiment_is_sound_and_has_a_most_cost(name):
    estimates = Sweep(read_experiment(name, {}), CampaignLearner()).estimates()
    assert len(estimates) >= 2
    assert all(0 < e.least_episodes <= e.most_episodes and e.most_dollars is not None for e in estimates.values())


def test_leaving_out_each_skill_gives_an_arm_without_it(library):
    arms = read_experiment("leave-one-out", {}).arms
    assert [arm.config.without_skills for arm in arms] == [[], *([skill.name] for skill in library)]


def test_a_dry_run_says_how_we_differ_and_writes_nothing(tmp_path):
    finished = aspire("sweep", "paper", "--dry-run", "--workers", 100, "--json", cwd=tmp_path)
    estimate = json.loads(finished.stdout)
    assert "Only with --perception sam3" in finished.stderr
    assert (estimate["least_episodes"], estimate["most_dollars"]) == (80 * 80 + 7 * 130, 87 * 60)
    assert estimate["least_seconds"] == round(estimate["least_episodes"] * 1.3 / 100)
    assert list(tmp_path.iterdir()) == []

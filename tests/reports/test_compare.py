import csv
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from aspire.cli.results import show_comparisons
from aspire.contracts.errors import InputError
from aspire.contracts.trials import Score
from aspire.evaluation.ledger import Cost, Ledger, Scored
from aspire.reports.compare import compare, compare_folders
from aspire.reports.runs import Arm, Run
from aspire.reports.statistics import bootstrap_difference, exact_paired_p, wilson
from aspire.reports.table import write_csv
from support import aspire

ROW = Scored("", 0, "heldout", True, True, "completed", "", "", 9, *["sim-masks"] * 2, "v1", "seeded", "p", "e", "")


def run(folder, costs=(), **tasks):
    rows = [
        ROW._replace(task=task, seed=seed, task_success=bit == "1")
        for task in tasks
        for seed, bit in enumerate(tasks[task])
    ]
    return Run(folder, rows, list(costs))


def arm(*runs, name="arm"):
    return Arm(name, list(runs), {})


@given(st.integers(0, 300), st.integers(1, 300))
def test_the_interval_and_the_test_agree_with_scipy(some, others):
    reference = binomtest(some, some + others)
    assert wilson(Score(successes=some, trials=some + others)) == pytest.approx(
        reference.proportion_ci(method="wilson"), abs=1e-9
    )
    assert exact_paired_p(some, others) == pytest.approx(reference.pvalue)


@pytest.mark.parametrize(("splits", "headline"), [("dev unseen heldout", "heldout"), ("dev unseen", "unseen")])
def test_a_headline_never_pools_development_seeds_with_others(tmp_path, splits, headline):
    assert Run(tmp_path, [ROW._replace(split=split) for split in splits.split()], []).split == headline


def test_the_bootstrap_covers_a_known_difference_and_widens_with_unsteady_runs():
    rng, trials = np.random.default_rng(0), np.full(40, 50.0)
    samples = [(base := rng.uniform(0.2, 0.6, (1, 40)), base + rng.normal(0.1, 0.1, (1, 40))) for _ in range(60)]
    assert sum(low <= 0.1 <= high for low, high in (bootstrap_difference(rates, trials) for rates in samples)) >= 52
    flat = np.full((3, 40), 0.5)
    assert bootstrap_difference([flat, flat + 0.1], trials) == pytest.approx((0.1, 0.1))
    assert bootstrap_difference([flat, flat + np.array([[-0.2], [0.1], [0.4]])], trials)[0] < 0


def test_pairs_are_by_task_and_seed_and_the_rest_is_said_to_be_left_out(tmp_path):
    result = compare(arm(run(tmp_path, a="1100", b="00", c="1")), arm(run(tmp_path, b="111", a="0111")))
    assert (str(result.baseline.score), str(result.arm.score), result.gained, result.lost) == ("2/6", "5/6", 4, 1)
    assert (result.difference, result.p, result.tasks) == (pytest.approx(0.5), pytest.approx(0.375), 2)
    assert result.interval == pytest.approx((0.25, 1))
    assert result.notes == ["2 episodes are left out, since not every run has their task and seed."]


def test_repeats_of_the_same_outcome_are_no_more_evidence(tmp_path):
    before, after = run(tmp_path, a="0000"), run(tmp_path, a="1110")
    often, once = compare(arm(*[before] * 5), arm(*[after] * 5)), compare(arm(before), arm(after))
    assert (often.p, often.arm.interval) == (once.p, once.arm.interval)


def test_a_rerun_is_paid_for_when_it_happens(tmp_path):
    costs = [Cost("a", 1, 0, 30, final=False), Cost("b", 1, 0, 10), Cost("a", 1, 0, 5), Cost("b", 1, 0, 5, final=False)]
    rerun = run(tmp_path, costs, a="1", b="1")
    assert [(point.dollars, point.success) for point in rerun.curve()] == [(30, 0), (40, 0.5), (45, 1), (50, 1)]
    assert compare(arm(rerun), arm(rerun), budget="dollars=44").arm.score.successes == 1


def test_at_equal_budget_a_task_that_ended_later_is_unsolved(tmp_path):
    cheap = run(tmp_path, [Cost("a", 10, 0, 1.0), Cost("b", 10, 0, 1.0)], a="11", b="10")
    dear = run(tmp_path, [Cost("b", 10, 0, 2.0), Cost("a", 10, 0, 5.0)], a="11", b="11")
    results = [compare(arm(cheap), arm(dear), budget=budget) for budget in ("episodes", "dollars", "dollars=1.5")]
    assert [(r.budget, r.baseline.score.successes, r.arm.score.successes) for r in results] == [
        ({"episodes": 20}, 3, 4),
        ({"dollars": 2}, 3, 2),
        ({"dollars": 1.5}, 2, 0),
    ]


@pytest.mark.parametrize(("field", "other"), [("track", "pixels"), ("protocol", "paper"), ("start", "saved")])
def test_other_tracks_and_protocols_are_refused_by_name(tmp_path, field, other):
    for name, row in {"one": ROW, "two": ROW._replace(**{field: other})}.items():
        (tmp_path / name).mkdir()
        with Ledger(tmp_path / name / "ledger.sqlite") as ledger:
            ledger.set_scores([row])
    with pytest.raises(InputError, match=f"their {field}.*one has {getattr(ROW, field)}, and .*two has {other}"):
        compare_folders([tmp_path / "one", tmp_path / "two"])


def test_two_providers_of_a_track_are_compared_by_name_and_never_pooled(tmp_path, capsys):
    taught, sam3 = (
        Run(tmp_path, [ROW._replace(track="pixels", perception=name, environment=name)], [])
        for name in ("exemplar", "sam3")
    )
    comparison = compare(arm(taught), arm(sam3))
    assert (comparison.track, comparison.notes) == ("pixels", [])
    show_comparisons([comparison])
    printed = " ".join(capsys.readouterr().out.split())
    assert "pixels (exemplar, taught on development seeds)" in printed and "(sam3)" in printed
    with pytest.raises(InputError, match=r"their perception.*arm has exemplar and sam3"):
        compare(arm(taught), arm(taught, sam3))


def test_a_folder_without_results_is_named(tmp_path):
    finished = aspire("compare", "nowhere", "else", cwd=tmp_path)
    assert (finished.returncode, "nowhere holds no results" in finished.stderr) == (2, True)


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", 'a,"b"\nc'])
def test_text_stays_text_in_csv(text):
    write_csv([{"arm": text, "repeat": 0, **ROW._replace(diagnosis=text)._asdict()}], file := io.StringIO())
    (row,) = csv.DictReader(io.StringIO(file.getvalue()))
    assert row["arm"] == row["diagnosis"] == (text if text[0] == "a" else f"'{text}")

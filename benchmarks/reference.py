"""Scores the reference programs and the shipped libraries on the held-out seeds, and rewrites results/reference.

It resumes where it stopped. Its options, such as --address, go to `aspire sweep`.
"""

import csv
import subprocess
import sys
from collections import Counter
from pathlib import Path

from matplotlib.figure import Figure

from aspire.contracts.trials import Score, name_perception
from aspire.evaluation.tasks import benchmark_of, task_folder
from aspire.reports.pages.scores import grouped
from aspire.reports.runs import episodes
from aspire.reports.statistics import wilson

ASPIRE = Path(sys.executable).with_name("aspire")
REFERENCE = Path(__file__).parents[1] / "results/reference"
COLUMNS = "task", "protocol", "seed", "task_success", "ticks", "failure", "program"
PERCEPTIONS = {"sim-masks": "`sim-masks`", "exemplar": "`pixels`"}
PAPERS_ZERO_SHOT = {0: 4.7, 25: 13.7, 50: 21.5, 90: 30.5}


def score(rows):
    """Counts the solved ones."""
    return Score(successes=sum(row["task_success"] for row in rows), trials=len(rows))


def write_csv(name, rows, columns):
    """Writes some columns of each episode."""
    with (REFERENCE / name).open("w", newline="") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        writer.writerows(row | {"task_success": int(row["task_success"])} for row in rows)


def write_tasks(rows):
    """Writes a line for each task, with the diagnoses of its failures."""
    arms = list(grouped(rows, lambda row: (row["perception"], row["protocol"])))
    headings = [PERCEPTIONS[perception] + ", `paper`" * (protocol == "paper") for perception, protocol in arms]
    lines = [["Task", "Instruction", *headings], ["---"] * (2 + len(arms))]
    for task, its in grouped(rows, lambda row: row["task"]).items():
        by_arm, cells = grouped(its, lambda row: (row["perception"], row["protocol"])), []
        for arm in (by_arm.get(arm, []) for arm in arms):
            failures = Counter(row["failure"] for row in arm if row["failure"]).most_common()
            causes = ", ".join(f"{count} `{failure}`" for failure, count in failures)
            cells.append(f"{score(arm)}{f' ({causes})' * bool(causes)}" if arm else "")
        program = f"[`{task}`](programs/{task_folder(task)}.py)"
        lines.append([program, benchmark_of(task).instruction(task), *cells])
    table = "".join(f"| {' | '.join(line)} |\n" for line in lines)
    opening = "Held-out episodes solved, and the [diagnoses](../../docs/program-api.md#diagnosis) of the others."
    (REFERENCE / "tasks.md").write_text(f"# Every task\n\n{opening} [Method and causes](README.md).\n\n{table}")


def percentages(groups):
    """Returns each group's success, and how far its 95% interval reaches below and above."""
    scores = [score(rows) for rows in groups]
    reaches = [[100 * abs(bound - one.rate) for bound in wilson(one)] for one in scores]
    return [100 * one.rate for one in scores], list(zip(*reaches, strict=True))


def draw_suites(rows):
    """Draws each suite's success on both tracks."""
    axes = Figure((7, 4), layout="constrained").subplots()
    under_v1 = (row for row in rows if row["protocol"] == "v1")
    for place, (perception, its) in enumerate(grouped(under_v1, lambda row: row["perception"]).items()):
        suites = grouped(its, lambda row: row["task"].partition(":")[0])
        rates, reaches = percentages(suites.values())
        places = [index + 0.24 * place - 0.12 for index in range(len(suites))]
        axes.errorbar(rates, places, xerr=reaches, fmt="o", label=name_perception(perception))
        axes.set_yticks(range(len(suites)), suites)
    axes.invert_yaxis()
    axes.set(xlabel="Held-out episodes solved (%), with 95% intervals", title="The frozen programs, protocol v1")
    save(axes, "suites.png")


def draw_libraries(rows):
    """Draws success against the number of tasks that the library has learned from."""
    axes = Figure((7, 4), layout="constrained").subplots()
    sizes = grouped(rows, lambda row: int(row["arm"].split()[0]))
    rates, reaches = percentages(sizes.values())
    axes.errorbar(sizes.keys(), rates, reaches, fmt="o-", label="builtin, sim-masks, on top of the starter skills")
    axes.plot(
        PAPERS_ZERO_SHOT.keys(), PAPERS_ZERO_SHOT.values(), "s--", color="gray", label="The paper: a model, pixels"
    )
    axes.set(xticks=list(sizes), xlabel="LIBERO-90 tasks learned", ylim=(0, 100), ylabel="Held-out episodes solved (%)")
    axes.set_title("First programs on LIBERO-Pro Long. The two set-ups are not comparable.")
    save(axes, "library-size.png")


def save(axes, name):
    """Finishes a plot."""
    axes.grid(alpha=0.3)
    axes.figure.legend(loc="outside lower center", ncols=2)
    axes.figure.savefig(REFERENCE / name, dpi=110)


def publish_scores(rows):
    """Rewrites the files on the frozen programs."""
    for perception, its in grouped(rows, lambda row: row["perception"]).items():
        write_csv(f"heldout-{perception}.csv", its, COLUMNS)
    write_tasks(rows)
    draw_suites(rows)


def publish_libraries(rows):
    """Rewrites the files on the libraries' sizes."""
    write_csv("library-size.csv", rows, ("arm", *COLUMNS))
    draw_libraries(rows)


if __name__ == "__main__":
    for experiment, publish in ((REFERENCE / "scores.yaml", publish_scores), ("shipped-libraries", publish_libraries)):
        subprocess.run([ASPIRE, "sweep", experiment, *sys.argv[1:]], check=True)
        publish([row for row in episodes(Path("results", Path(experiment).stem)) if row["split"] == "heldout"])

"""`aspire skills`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, Typer

from aspire.cli import options

if TYPE_CHECKING:
    from aspire.library.skill import Skill

app = Typer(help="Read, check, verify, import and export skills.", no_args_is_help=True, rich_markup_mode=None)

Choice = Annotated[str, Option("--skills", help="The library: starter, shipped, a folder or a snapshot RUN@HASH.")]
Updated = Annotated[str, Option("--skills", help="The library's folder. Its evidence is updated.")]
Target = Annotated[Path, Argument(help="The folder to write.")]


def _show_skills(skills: "list[Skill]", as_json: bool) -> None:
    from aspire.cli.output import show_json, show_table
    from aspire.contracts.trials import name_perception

    if as_json:
        return show_json([skill.summary() for skill in skills])
    solved = {s.name: "; ".join(f"{n} {name_perception(n.perception)}" for n in s.evidence.scores) for s in skills}
    rows = [(s.name, s.evidence.status, len(s.evidence.usage), solved[s.name] or "-", s.description) for s in skills]
    return show_table(["Skill", "Status", "Tasks", "Solved", "Description"], rows)


@app.command("list")
def list_skills(skills: Choice = "starter", as_json: options.Json = False) -> None:
    """List a library, with how the programs that call each skill have scored on development seeds."""
    from aspire.library.library import open_library

    _show_skills(list(open_library(skills, skim=True)), as_json)


@app.command("show")
def show_skill(name: str, skills: Choice = "starter", as_json: options.Json = False) -> None:
    """Print a skill and its evidence."""
    from aspire.cli.output import show, show_json
    from aspire.contracts.trials import name_perception
    from aspire.library.library import open_library

    skill = open_library(skills, skim=True)[name]
    evidence, check = skill.evidence, skill.evidence.verification
    if as_json:
        return show_json(skill.summary() | {"text": skill.text, "evidence": evidence.model_dump(mode="json")})
    show(skill.text, f"Status:   {evidence.status}. {evidence.retired or ''}".rstrip(), f"Author:   {evidence.author}")
    show(*(f"Learned:  {task}" for task in evidence.learned_from))
    if check:
        how = f"agent {check.agent}, isolation {check.isolation}, {name_perception(check.perception)}"
        show(f"Verified: {check.task}, {check.score}, {how}")
    show(*(f"Used:     {task}, {use}, {name_perception(use.perception)}" for task, use in evidence.usage.items()))
    return show(*(f"Graded:   {task}, {grade.verdict}: {grade.reason}" for task, grade in evidence.grades.items()))


@app.command("search")
def search_skills(
    words: Annotated[
        list[str] | None, Argument(help="Words of a step, or a diagnosis such as closed_on_nothing.")
    ] = None,
    task: Annotated[str | None, Option(help="Adds the words of this task's instruction.")] = None,
    skills: Choice = "starter",
    limit: Annotated[int, Option(min=1)] = 5,
    as_json: options.Json = False,
) -> None:
    """Find skills as an agent does."""
    from aspire.contracts.errors import InputError
    from aspire.evaluation.tasks import benchmark_of, resolve_tasks
    from aspire.library.library import open_library
    from aspire.library.search import search

    instructions = [benchmark_of(name).instruction(name) for name in (resolve_tasks([task]) if task else ())]
    if not (query := " ".join([*(words or ()), *instructions])):
        raise InputError("Give some words, or a --task.")
    _show_skills(search(open_library(skills, skim=True).active(), query, limit), as_json)


@app.command("check")
def check_skills(
    skills: Annotated[str, Option(help="shipped, or a folder.")] = "shipped", as_json: options.Json = False
) -> None:
    """Report every malformed skill, breach of the policy and near-duplicate. Exits with 1 if there is any."""
    from aspire.cli.output import show, show_json
    from aspire.library.audit import audit
    from aspire_evosearch.builtin.repair_table import read_table

    problems = list(audit(skills, also=read_table))
    show_json({"ok": not problems, "problems": problems}) if as_json else show(*problems or ["No problem found."])
    if problems:
        raise Exit(1)


@app.command("verify")
def verify_skills(
    names: Annotated[list[str], Argument(help="Skills that were written by hand or imported.")],
    task: Annotated[str, Option(help="A task that needs them.")],
    skills: Updated,
    agent: Annotated[str | None, Option(help="The verifier: builtin (the default), anthropic or external.")] = None,
    config_file: options.ConfigFile = None,
    workers: options.Workers = 1,
    out: options.Out = Path("results/verify"),
    as_json: options.Json = False,
) -> None:
    """Put skills through the gate that learned ones pass: a fresh agent must solve a task with them."""
    from aspire.cli.output import show_json, show_table, working
    from aspire.config import load_config
    from aspire.evaluation.evaluator import Evaluator
    from aspire.files import holding
    from aspire_evosearch.reverify import verify_known

    config = load_config(config_file, skills=skills, tasks=task, agent=agent)
    with working() as progress, holding(out), Evaluator(out, workers or 1, progress) as evaluator:
        rulings = verify_known(config, names, evaluator)
    if as_json:
        return show_json([ruling.model_dump() for ruling in rulings])
    return show_table(["Skill", "Ruling"], [(ruling.skill, ruling.reason) for ruling in rulings])


@app.command("reverify")
def reverify_skills(
    skills: Updated,
    names: Annotated[list[str] | None, Argument(help="Default: every verified skill.")] = None,
    config_file: options.ConfigFile = None,
    workers: options.Workers = 1,
    out: options.Out = Path("results/reverify"),
    as_json: options.Json = False,
) -> None:
    """Run each verifier's program again, and retire the skills that no longer hold."""
    from aspire.cli.output import show_json, show_table, working
    from aspire.config import load_config
    from aspire.contracts.trials import name_perception
    from aspire.evaluation.evaluator import Evaluator
    from aspire_evosearch.reverify import reverify

    config = load_config(config_file, skills=skills)
    with working() as progress, Evaluator(out, workers or 1, progress) as evaluator:
        checks = list(reverify(config, names or (), evaluator))
    if as_json:
        return show_json([check.model_dump() for check in checks])
    rows = [(c.skill, c.task, name_perception(c.perception), c.score, c.status) for c in checks]
    return show_table(["Skill", "Task", "Track", "Solved", "Status"], rows)


@app.command("import")
def import_skills(
    files: Annotated[list[Path], Argument(help="Topic files of ASPIRE v1.0, such as grasp.md.")],
    into: Annotated[Path, Option(help="A library's folder, new or existing.")],
    as_json: options.Json = False,
) -> None:
    """Turn each subsection of topic files into an unverified skill."""
    from aspire.cli.output import show, show_json
    from aspire.library.exchange import import_topics

    added, merged = import_topics(files, into)
    if as_json:
        return show_json({"added": added, "merged": merged})
    return show(
        *(f"added   {name}" for name in added), *(f"skipped {new}: {old} says the same" for new, old in merged.items())
    )


@app.command("export")
def export_skills(
    folder: Target,
    skills: Choice = "starter",
    unverified: Annotated[bool, Option("--unverified", help="Unverified skills too.")] = False,
) -> None:
    """Write verified skills, and those that they build on, for another coding agent: to .agents/skills, say."""
    from aspire.cli.output import show
    from aspire.contracts.errors import InputError
    from aspire.library.exchange import verified_part, write_library
    from aspire.library.library import open_library

    library = open_library(skills).active() if unverified else verified_part(open_library(skills))
    if not library:
        raise InputError(f"{skills} holds no verified skill. Choose a run's library, or add --unverified.")
    write_library(folder, library, evidence=False)
    show(f"Wrote {len(library)} skills to {folder}.")


@app.command("snapshot")
def snapshot_skills(
    folder: Target,
    skills: Choice = "starter",
    only: Annotated[list[str] | None, Option(help="Keep only what these tasks, suites or groups taught.")] = None,
    without: Annotated[list[str] | None, Option(help="Leave out what these taught.")] = None,
) -> None:
    """Write a library with its evidence, as it would be had it learned from some tasks only."""
    from aspire.cli.output import show
    from aspire.contracts.errors import InputError
    from aspire.evaluation.tasks import resolve_tasks
    from aspire.library.exchange import write_library
    from aspire.library.library import open_library

    wanted, unwanted = (set(resolve_tasks(names)) if names else set() for names in (only, without))
    library = open_library(skills).learned_only_from(lambda task: (not only or task in wanted) and task not in unwanted)
    if strangers := [file.parent for file in folder.glob("[!.]*/*") if file.parent.name not in library]:
        raise InputError(f"{strangers[0]} is no part of this snapshot. Choose an empty folder.")
    write_library(folder, library, evidence=True)
    show(f"Wrote {len(library)} skills to {folder}.")

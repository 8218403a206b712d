"""`aspire real faults` and `aspire real scenario`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from aspire.cli import options
from aspire.cli.real.debug import Agent, MaxCost, Model

if TYPE_CHECKING:
    from aspire.config import Config

FaultFile = Annotated[Path | None, Option(help="A file of more faults, as fault_scenarios/README.md describes.")]


def faults(
    robot: Annotated[str, Option(help="dobot_xtrainer or piper.")],
    fault_file: FaultFile = None,
    as_json: options.Json = False,
) -> None:
    """List the faults that `aspire real scenario` can plant."""
    from aspire.cli.output import show_json, show_table
    from aspire_real.scenarios.catalogue import Catalogue

    listed = Catalogue(fault_file).faults(robot.lower()).items()
    if as_json:
        return show_json([{"name": name, **f.model_dump(include={"kind", "about", "fixable"})} for name, f in listed])
    return show_table(["Fault", "Kind", ""], [(name, fault.kind, fault.about) for name, fault in listed])


def scenario(
    names: Annotated[
        list[str] | None, Argument(help="Such as D-SW1; or paper (all twelve), random, each (fault) or healthy.")
    ] = None,
    robot: Annotated[str | None, Option(help="dobot_xtrainer or piper. Default: each that a name fits.")] = None,
    planted: Annotated[str | None, Option("--faults", help="Faults to plant together, such as a,b@left.")] = None,
    seeds: Annotated[str | None, Option("--seed", "--seeds", help="Such as 7 or 1-3. Default: 1001.")] = None,
    fault_file: FaultFile = None,
    prove: Annotated[bool, Option("--prove", help="Only check that it breaks validation, and can be undone.")] = False,
    physical: Annotated[bool, Option("--physical", help="Only print how to plant and undo it on a real rig.")] = False,
    agent: Agent = None,
    model: Model = None,
    max_cost: MaxCost = None,
    at_once: Annotated[int | None, Option(help="How many twins run side by side. Default: up to 4.")] = None,
    config_file: options.ConfigFile = None,
    out: options.Out = Path("results/scenarios"),
    as_json: options.Json = False,
) -> None:
    """Break a twin, have the debugger repair it with a simulated operator, and grade that."""
    from aspire.cli.output import show, show_json, show_table, working
    from aspire.config import load_config
    from aspire.contracts.errors import InputError
    from aspire_real.scenarios import batch

    wanted = [*(names or []), *(["+".join(planted.replace(",", " ").split())] if planted else [])]
    if planted and not robot:
        raise InputError("--faults needs --robot.")
    own = [f"{robot}:{name}" if robot and ":" not in name else name for name in wanted]
    chosen = {"names": own or None, "seeds": seeds, "fault_file": fault_file, "at_once": at_once}
    budgets = {"campaign": {"dollars": max_cost}}
    config = load_config(config_file, agent=agent, model={"name": model}, budgets=budgets, scenarios=chosen)
    if not config.scenarios.names:
        raise InputError("Name a scenario, such as D-SW1, paper or random, or give --faults.")
    if physical or prove:
        return _print_steps(config, as_json) if physical else _prove(config, as_json)
    with working() as progress:
        grades = batch.run_scenarios(config, out, progress)
    total = batch.summarise(grades)
    if as_json:
        runs = [grade.model_dump(mode="json") for grade in grades]
        document = total | (runs[0] if len(runs) == 1 else {"runs": runs})
        return show_json(document | {"agent": config.agent, "folder": str(out.absolute())})
    rows = [
        (
            *(f"{g.robot}:{g.scenario}", g.seed, ", ".join(g.faults) or "-", g.status),
            *(
                ", ".join([*g.remaining_faults, *(f"lost {e}" for e in g.lost_edits)]) or "-",
                g.operator_actions,
                g.seconds,
            ),
        )
        for g in grades
    ]
    show_table(["Scenario", "Seed", "Planted", "Closeout", "Still wrong", "Actions", "Seconds"], rows)
    return show("", f"Agent {config.agent}: {batch.describe(total)}", f"Results: {out}")


def _print_steps(config: "Config", as_json: bool) -> None:
    from aspire.cli.output import show, show_json
    from aspire_real.scenarios.batch import planned
    from aspire_real.scenarios.physical import steps

    catalogue, trials = planned(config)
    sheets = {f"{task}, seed {seed}": steps(catalogue.drawn(task, seed), seed) for task, seed in trials}
    if as_json:
        return show_json(sheets)
    for (task, _), (title, sheet) in zip(trials, sheets.items(), strict=True):
        analogue = task.name in catalogue.scenarios and catalogue.scenarios[task.name].analogue
        show(title, *([f"An analogue. {analogue}"] if analogue else []))
        for heading, its in sheet.items():
            show(f"To {heading} it:", *(f"  {number}. {step}" for number, step in enumerate(its, 1)))
    return None


def _prove(config: "Config", as_json: bool) -> None:
    from aspire.cli.output import show_json, show_table
    from aspire_real.scenarios.batch import prove_all

    proofs = prove_all(config)
    if as_json:
        show_json([proof.model_dump() for proof in proofs])
    else:
        rows = [(p.robot, ", ".join(p.faults), p.breaks, p.can_be_undone) for p in proofs]
        show_table(["Robot", "Planted", "Breaks validation", "Can be undone"], rows)
    raise Exit(not all(proof.breaks and proof.can_be_undone for proof in proofs))

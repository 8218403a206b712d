"""The toolbox as a model sees it. A class's docstring is the tool's description, and its fields the arguments."""

import inspect
import re
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, NamedTuple, get_args

from PIL.Image import Image
from pydantic import ConfigDict, Field

from aspire.agents import digests, views
from aspire.agents.jobs import ProgramRole, Role
from aspire.contracts.trials import Model
from aspire.episodes.record import Failure, read_calls
from aspire.evaluation.evaluator import Episode
from aspire.evaluation.tasks import benchmark_of, resolve_seeds
from aspire.files import MAX_FILE_BYTES
from aspire.library.evidence import Verdict
from aspire.library.search import search
from aspire.reports.drawing import draw
from aspire.reports.evidence import Evidence

if TYPE_CHECKING:
    from aspire.agents.desk import Desk

# The command line reads an argument that has a media type from a file.
Python = Annotated[str, Field(max_length=MAX_FILE_BYTES, json_schema_extra={"contentMediaType": "text/x-python"})]
Markdown = Annotated[str, Field(json_schema_extra={"contentMediaType": "text/markdown"})]
Remark = Annotated[str, Field(max_length=4000)]

_DETAIL = 6000


class Finding(NamedTuple):
    """What a tool answers. The pictures are drawn only if someone will see them."""

    text: str
    pictures: Callable[[], list[Image]] = list


class Tool(Model):
    """A call with its arguments. One that `changes_job` is made again when a job is resumed."""

    model_config = ConfigDict(use_attribute_docstrings=True, coerce_numbers_to_str=True)
    roles: ClassVar[tuple[Role, ...]] = get_args(ProgramRole)
    changes_job: ClassVar[bool] = True

    def use(self, desk: "Desk") -> Finding:
        raise NotImplementedError

    @classmethod
    def definition(cls) -> dict[str, Any]:
        """Returns the tool's `name`, `description` and `input_schema`."""
        schema = cls.model_json_schema()
        for argument in schema["properties"].values():  # Left out says the same as null, and simple schemas are safer.
            argument |= argument.pop("anyOf", [{}])[0]
            argument |= schema.get("$defs", {}).get(argument.pop("$ref", "").rpartition("/")[2], {}) | dict(argument)
            for clutter in ("title", "maxLength", "default"):
                argument.pop(clutter, None)
        return {
            "name": re.sub(r"(?<!^)(?=[A-Z])", "_", cls.__name__).lower(),
            "description": " ".join(inspect.cleandoc(cls.__doc__ or "").split()),
            "input_schema": {
                key: schema[key] for key in ("type", "properties", "required", "additionalProperties") if key in schema
            },
        }


def _drawn(desk: "Desk", episode: Episode, view: Callable[[Evidence], list[Image]]) -> Callable[[], list[Image]]:
    return lambda: draw(desk.toolbox.evaluator.pool, episode, view)


class Brief(Tool):
    """Read the job: the task, the rules, the budget that is left and the versions so far."""

    roles = get_args(Role)
    changes_job = False

    def use(self, desk: "Desk") -> Finding:
        return Finding(desk.brief())


class Api(Tool):
    """Read how programs are written, and the reference of all that they can call."""

    changes_job = False

    def use(self, desk: "Desk") -> Finding:
        return Finding(desk.manual())


class Look(Tool):
    """See a scene as it starts. With a program, measure it: the program may perceive, solve IK, plan and print, but
    nothing moves. You get its output, and pictures of the last masks or grasps that it found. It costs no version.
    """

    program: Python = ""
    """The program. Leave it out to get each camera's image."""
    seed: int | None = None
    """Default: the job's first."""

    def use(self, desk: "Desk") -> Finding:
        toolbox = desk.toolbox
        episode = toolbox.look(self.program, toolbox.job.seeds[0] if self.seed is None else self.seed)
        if not self.program:
            return Finding(
                f"Seed {episode.trial.seed} at its start, from the fixed camera and then the wrist.",
                _drawn(desk, episode, views.start),
            )
        calls = read_calls(episode.path)
        failed = [digests.describe_call(index, call) for index, call in enumerate(calls) if call.error_code]
        lines = [*digests.describe_output(episode), *failed[:10]] or ["It printed nothing, and set no `result`."]
        return Finding("\n".join(lines), _drawn(desk, episode, views.findings))


class Run(Tool):
    """Run a program on development seeds. You get its score, its failures by kind, and one episode's output and
    contact sheet: of the commonest failure, if there is one. A short top-level `result` is given for every seed.
    A new program costs one version, on however many seeds.
    Running a known one again or on more seeds is free, and so is one that is refused.
    """

    program: Python
    """The whole program."""
    hypothesis: Remark = ""
    """What you changed, and why it should work."""
    seeds: str = ""
    """Such as 51,53-55. Default: all of the job's."""
    fixes: Failure | None = None
    """The kind of failure that this version is aimed at. Default: the commonest one of the last version."""

    def use(self, desk: "Desk") -> Finding:
        toolbox, job = desk.toolbox, desk.toolbox.job
        seeds = resolve_seeds(self.seeds, benchmark_of(job.task)) if self.seeds else job.seeds
        known = toolbox.number_of(self.program)
        version = toolbox.run(self.program, seeds, hypothesis=self.hypothesis, fixes=self.fixes)
        number = known or len(toolbox.numbered)
        failed = (o.seed for failure in version.failures for o in version.failed_with(failure) if o.seed in seeds)
        if not job.traces:
            return Finding(digests.describe_version(number, version))
        shown = toolbox.episode(number, next(failed, seeds[0]))
        lines = [
            *([f"This is version {known} again. Line numbers are those of its text."] if known else []),
            digests.describe_version(number, version, toolbox.library),
            *digests.describe_output(shown),
            *digests.describe_results(o for o in version.outcomes if o.seed in seeds and o.seed != shown.trial.seed),
            f"{job.programs - toolbox.programs_run} new version(s) left. The picture is of seed {shown.trial.seed}.",
        ]
        return Finding("\n".join(lines), _drawn(desk, shown, views.contact_sheet))


class ReadEpisode(Tool):
    """Read an episode's diagnosis, its calls and its output."""

    changes_job = False
    version: int
    seed: int
    call: int | None = None
    """Gives this one call in full instead, with its result."""

    def use(self, desk: "Desk") -> Finding:
        episode = desk.toolbox.episode(self.version, self.seed)
        if self.call is None:
            return Finding(digests.describe_episode(episode))
        calls = read_calls(episode.path)
        views.check_index("call", self.call, len(calls))
        return Finding(digests.compact(calls[self.call].model_dump(mode="json", exclude={"seconds", "masks"}), _DETAIL))


class Picture(Tool):
    """See one moment of an episode at full size. After a call, it shows the call's masks and grasps, a planned path
    in cyan, the tool's real path in yellow, and a cyan ring where the last command would have put the tool.
    """

    changes_job = False
    version: int
    seed: int
    call: int | None = None
    """The frame after this call, with its overlay."""
    tick: int | None = None
    """The plain frame at this tick. Default: the last."""
    camera: str = ""
    """For a plain frame of another camera, such as robot0_eye_in_hand."""

    def use(self, desk: "Desk") -> Finding:
        episode = desk.toolbox.episode(self.version, self.seed)
        view = partial(views.moment, call=self.call, tick=self.tick, camera=self.camera)
        return Finding(f"Version {self.version}, seed {self.seed}.", _drawn(desk, episode, view))


class ReadProgram(Tool):
    """Read the text of one of this job's versions."""

    changes_job = False
    version: int

    def use(self, desk: "Desk") -> Finding:
        return Finding(desk.toolbox.version(self.version).source)


class SearchSkills(Tool):
    """Find skills by the words of a task, a step or a diagnosis."""

    changes_job = False
    query: Remark

    def use(self, desk: "Desk") -> Finding:
        return Finding(
            digests.describe_skills(search(desk.toolbox.library, self.query, limit=8))
            or "No skill has any of those words."
        )


class ReadSkill(Tool):
    """Read a skill, with its code."""

    name: Remark

    def use(self, desk: "Desk") -> Finding:
        return Finding(desk.toolbox.read_skill(self.name).text)


class GradeSkill(Tool):
    """Say how a skill that was read or called served this task. Grades rank skills in later searches."""

    name: Remark
    verdict: Verdict
    reason: Remark

    def use(self, desk: "Desk") -> Finding:
        desk.toolbox.grade_skill(self.name, self.verdict, self.reason)
        return Finding("Noted.")


class ProposeProgram(Tool):
    """Hand in one candidate. It is run after this job has ended."""

    roles = ("proposer",)
    program: Python
    hypothesis: Remark
    """What it does differently, and why that should work."""

    def use(self, desk: "Desk") -> Finding:
        toolbox = desk.toolbox
        toolbox.submit(self.program, self.hypothesis)
        return Finding(f"Candidate {len(toolbox.submitted)} of {toolbox.job.submissions} is in.")


class ProposeSkill(Tool):
    """Hand in a whole SKILL.md: a new skill, or under a known name an edit. Proposing a name again replaces your
    proposal. Your programs can import it at once.
    """

    roles = ("reporter",)
    text: Markdown

    def use(self, desk: "Desk") -> Finding:
        toolbox = desk.toolbox
        before = toolbox.report.proposals.copy()
        skill = toolbox.propose_skill(self.text)
        if toolbox.report.proposals.get(skill.name) is before.get(skill.name):
            return Finding(
                f"That is nearly the same as {skill.name}, and was merged into it. "
                "To change that skill, propose an edit under its name."
            )
        kind = "an edit" if skill.name in toolbox.job.library else "a new skill"
        return Finding(
            f"{skill.name} is proposed as {kind}{', in place of your earlier text' * (skill.name in before)}."
        )


class Submit(Tool):
    """Choose the version to hand in. Without this, it is the one that has solved the most seeds."""

    roles = ("actor", "verifier")
    version: int

    def use(self, desk: "Desk") -> Finding:
        desk.toolbox.submit(desk.toolbox.version(self.version).source)
        return Finding(f"Version {self.version} is handed in.")


class Finish(Tool):
    """End the job."""

    roles = get_args(Role)
    notes: Remark = ""
    """What you learned and how you chose your numbers, for whoever works on this task next; or why you gave up."""

    def use(self, desk: "Desk") -> Finding:
        desk.toolbox.notes, desk.finished = self.notes, True
        return Finding("The job is finished.")


WORKING_TOOLS: tuple[type[Tool], ...] = (
    *(Look, Run, ReadEpisode, Picture, ReadProgram),
    *(SearchSkills, ReadSkill, GradeSkill, Submit, ProposeProgram, ProposeSkill),
)

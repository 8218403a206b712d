"""Where a model works a job: tool calls in, text and pictures out, and all of it on record."""

import re
import shutil
import threading
from collections.abc import Iterable
from contextlib import suppress
from typing import Literal

from pydantic import JsonValue, ValidationError

from aspire.agents import digests
from aspire.agents.agent import Workplace
from aspire.agents.jobs import RefusedError
from aspire.agents.toolbox import LOOKS, Toolbox
from aspire.agents.tools import Finding, Tool
from aspire.agents.transcript import Called, Ended, Transcript
from aspire.api.reference import api_reference
from aspire.contracts.errors import AspireError, InputError, UnknownNameError, explain
from aspire.evaluation.tasks import benchmark_name, spell_seeds, tick_limit
from aspire.files import read_text, shipped
from aspire.library.search import search
from aspire.reports.sheets import encoded

_LISTED_SKILLS = 40
_LINK = re.compile(r"\[([^][]+)\]\([^)]+\)")  # A job cannot follow one.


class NotRecordedError(AspireError):
    """A replay has come to something that the replayed run did not do."""

    def __init__(self, job: str) -> None:
        super().__init__(
            f"The replayed run has no transcript to the end of the job {job}. Give the tasks, settings and skills "
            "that it was begun with. It may also have been stopped there, or have run in another environment."
        )


class Desk:
    """Opening one makes the job's recorded calls again, so that the job stands where it stood, budgets and all."""

    def __init__(
        self, workplace: Workplace, toolbox: Toolbox, tools: Iterable[type[Tool]], pictures: Literal["jpeg", "png"]
    ) -> None:
        job = toolbox.job
        self.workplace, self.toolbox = workplace, toolbox
        tools = [*(toolbox.errand.tools if toolbox.errand else ()), *tools]
        self.tools = {tool.definition()["name"]: tool for tool in tools if job.role in tool.roles}
        self.finished = False
        self._picture_format = pictures
        self._lock = threading.Lock()
        folder = workplace.evaluator.folder / "jobs" / job.id
        if workplace.replayed and (recorded := workplace.replayed / "jobs" / job.id).is_dir():
            shutil.copytree(recorded, folder, dirs_exist_ok=True)
        self.transcript = Transcript(folder)
        self._catch_up()

    def manual(self) -> str:
        """Returns how programs are written, and the API reference."""
        guide = read_text(shipped("docs") / "program-api.md")
        return f"{_LINK.sub(lambda link: link[1], guide)}\n{api_reference()}"

    def brief(self) -> str:
        """Returns the job as it stands."""
        toolbox, job = self.toolbox, self.toolbox.job
        if toolbox.errand:
            return toolbox.errand.brief(self.workplace.prompts)
        others = [s for s in toolbox.library if s.name not in job.proposals]
        listed = list({s.name: s for s in (*search(others, toolbox.instruction, _LISTED_SKILLS), *others)}.values())
        return self.workplace.prompts.render(
            job.role,
            job=job,
            instruction=toolbox.instruction,
            benchmark=benchmark_name(job.task),
            seeds=spell_seeds(job.seeds),
            ticks=tick_limit(job.task, self.workplace.config.protocol),
            looks=LOOKS,
            programs_left=job.programs - toolbox.programs_run,
            versions=[(digests.describe_version(n, version), version) for n, version in toolbox.numbered.items()],
            skills=digests.describe_skills(listed[:_LISTED_SKILLS]),
            unlisted_skills=len(listed[_LISTED_SKILLS:]),
            on_trial=digests.describe_skills(toolbox.library[name] for name in job.proposals),
            handed_in=[*(submission.hypothesis for submission in toolbox.submitted), *toolbox.report.proposals],
        )

    def call(self, name: str, arguments: JsonValue, *, branch: int = 0, call_id: str = "") -> Called:
        """Makes a tool call and records it. A refusal or bad input is an answer too. Calls take turns."""
        with self._lock:
            try:
                if self.finished:
                    raise RefusedError("This job is finished.")
                finding = self._use(name, arguments)
                pictures = [encoded(image, self._picture_format) for image in finding.pictures()]
                text, is_error = finding.text, False
            except (InputError, RefusedError) as error:
                text, pictures, is_error = str(error), [], True
            called = Called(
                branch=branch,
                id=call_id,
                tool=name,
                arguments=arguments,
                text=text,
                pictures=[self.transcript.keep_picture(picture, self._picture_format) for picture in pictures],
                is_error=is_error,
            )
            self.transcript.add(called)
            return called

    def end(self, reason: str, branch: int = 0) -> None:
        """Stops the job, or one branch of it, with what it has handed in so far."""
        with self._lock:
            if not self.finished:
                self.transcript.add(ended := Ended(branch=branch, reason=reason))
                self._note(ended)

    def _use(self, name: str, arguments: JsonValue) -> Finding:
        if name not in self.tools:
            raise UnknownNameError.among(f"tool for this {self.toolbox.job.role}", name, self.tools)
        tool = self.tools[name]
        try:
            call = tool.model_validate(arguments)
        except ValidationError as error:
            raise InputError(
                f"{explain(error)}. The arguments of {name}: {', '.join(tool.model_fields) or 'none'}."
            ) from None
        return call.use(self)

    def _catch_up(self) -> None:
        for number, entry in enumerate(self.transcript.entries, 1):
            if isinstance(entry, Ended):
                self._note(entry)
            elif isinstance(entry, Called) and not entry.is_error and self.tools.get(entry.tool, Tool).changes_job:
                text = None
                with suppress(InputError, RefusedError):
                    text = self._use(entry.tool, entry.arguments).text
                if text != entry.text:
                    self.workplace.evaluator.progress.say(
                        f"{self.toolbox.job.name}: line {number} of its transcript now gets another answer."
                    )

    def _note(self, ended: Ended) -> None:
        self.workplace.evaluator.progress.say(f"{self.toolbox.job.name}: {ended.reason}")
        if not ended.branch:
            self.toolbox.give_up(ended.reason)
            self.finished = True

"""The settings of a run: the shipped defaults, then a user's file, then the command line."""

from functools import cache, cached_property, reduce
from pathlib import Path
from typing import Annotated, Any, Literal, Self, cast

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveInt,
    ValidationError,
    field_validator,
    model_validator,
)

from aspire import plugins
from aspire.contracts.errors import InputError, UnknownNameError, explain
from aspire.contracts.trials import SIM_MASKS, Choices, Conditions, Model, PerceptionData, PerceptionSettings
from aspire.files import read_mapping, shipped


class SearchConfig(Model):
    """The budgets of the fix loop and of evolution."""

    threshold: float = Field(gt=0, le=1)
    extra_seeds: int = Field(ge=0, le=10_000)
    versions: PositiveInt
    versions_per_failure: PositiveInt
    tuning_rounds: NonNegativeInt
    candidates: int = Field(ge=2)
    parents: PositiveInt
    rounds: int = Field(ge=0)
    early_dropping: bool


class ReporterConfig(Model):
    """What a reporter may hand in, and run to try it."""

    proposals: NonNegativeInt
    programs: NonNegativeInt


class VerifierConfig(Model):
    """What a verifier may spend, and must reach."""

    programs: PositiveInt
    seeds: PositiveInt
    successes: PositiveInt

    @model_validator(mode="after")
    def _check_reachable(self) -> Self:
        if self.successes > self.seeds:
            raise ValueError("successes cannot exceed seeds")
        return self


class CoordinatorConfig(Model):
    """How tasks are scheduled."""

    order: Literal["gaps", "given"]
    tasks_at_once: int = Field(ge=1, le=256)
    reruns: bool


class ModelConfig(Model):
    """Which model is asked, and how."""

    name: str = Field(min_length=1)
    max_tokens: PositiveInt
    thinking: Literal["adaptive", "between_tools", "disabled"] | None
    effort: Literal["low", "medium", "high", "xhigh", "max"] | None
    turns: PositiveInt


class ServiceConfig(Model):
    """Who serves the model, and how long to persist when that fails."""

    provider: Literal["anthropic", "bedrock", "vertex"]
    attempts: int = Field(ge=1, le=100)
    backoff_s: NonNegativeFloat


class Price(Model):
    """US dollars for a million tokens."""

    input: NonNegativeFloat
    cache_write: NonNegativeFloat
    cache_read: NonNegativeFloat
    output: NonNegativeFloat


class Budget(Model):
    """The most that may be spent on models."""

    dollars: NonNegativeFloat | None
    tokens: NonNegativeInt | None


class Budgets(Model):
    """A budget for each job, for each task and for the whole run."""

    job: Budget
    task: Budget
    campaign: Budget


class ExternalConfig(Model):
    """The command that starts a coding agent for a job, and what it may reach."""

    command: list[Annotated[str, Field(coerce_numbers_to_str=True)]]
    mounts: list[str]
    environment: list[str]
    network: bool
    timeout_s: float = Field(gt=0, le=1_000_000)


class ScenariosConfig(Model):
    """Faults for the robot debugger, and what it has to meet them with."""

    names: list[str]
    seeds: Annotated[str, Field(coerce_numbers_to_str=True)]
    fault_file: Path | None
    profile: bool
    playbooks: bool
    memory: bool
    met_before: bool
    at_once: int = Field(ge=1, le=64)


class Config(Choices, PerceptionSettings):
    """All settings. `configs/defaults.yaml` explains each."""

    tasks: list[str] = Field(min_length=1)
    agent: str
    skills: str
    without_skills: list[str]
    search: SearchConfig
    reporter: ReporterConfig
    verifier: VerifierConfig
    coordinator: CoordinatorConfig
    traces: bool
    linking: bool
    frozen_library: bool
    checks: list[Literal["unseen", "heldout"]]
    agent_per_seed: Annotated[str, Field(coerce_numbers_to_str=True)] | None
    repeat: NonNegativeInt
    prompts: Path | None
    model: ModelConfig
    service: ServiceConfig
    prices: dict[str, Price]
    budgets: Budgets
    external: ExternalConfig
    scenarios: ScenariosConfig

    @field_validator("agent")
    @classmethod
    def _spell_chain(cls, chain: str) -> str:
        return ",".join(dict.fromkeys(chain.lower().replace(",", " ").split()))

    @field_validator("tasks", "without_skills", mode="before")
    @classmethod
    def _as_list(cls, names: object) -> object:
        return [names] if isinstance(names, str) else names

    @model_validator(mode="after")
    def _check_linking(self) -> Self:
        if not self.linking and "builtin" in self.agents:
            raise ValueError("the agent builtin only calls skills, so it needs `linking: true`")
        return self

    @property
    def agents(self) -> list[str]:
        """The agents of the chain, in order."""
        return self.agent.split(",")

    @property
    def conditions(self) -> Conditions:
        """Raises `InputError` if the perception provider lacks its examples or weights."""
        choices = {name: getattr(self, name) for name in Choices.model_fields}
        return Conditions(**choices, perception_data=self._locate())

    def _locate(self) -> PerceptionData:
        if self.perception == SIM_MASKS:
            return PerceptionData()
        settings = PerceptionSettings(exemplars=self.exemplars, weights=self.weights)
        if (key := (self.perception, settings.digest())) not in self._located:
            self._located[key] = plugins.load("segmenters", self.perception).locate(settings)
        return self._located[key]

    @cached_property
    def _located(self) -> dict[tuple[str, str], PerceptionData]:
        """Copies share this, whatever they change, so its keys hold all that `locate` depends on."""
        return {}


def load_config(file: Path | None = None, **options: object) -> Config:
    """Returns the defaults, overridden by a file and then by the options, which nest as the file does."""
    return layered_config(read_mapping(file) if file else {}, given(options))


def layered_config(*layers: dict[str, Any]) -> Config:
    """Returns the defaults, overridden by each layer in turn."""
    settings = reduce(overlay, layers, _defaults())
    try:
        config = Config(**settings)
    except ValidationError as error:
        raise InputError(f"Invalid setting: {explain(error)}.") from None
    plugins.find("segmenters", config.perception)
    plugins.find("ik_solvers", config.ik)
    plugins.find("graspers", config.grasps)
    for agent in config.agents:
        plugins.find("agents", agent)
    for group, aliases in config.aliases.model_dump().items():
        for name in aliases.values():
            plugins.find(cast(plugins.Group, group), name)
    return config


@cache
def _defaults() -> dict[str, Any]:
    return read_mapping(shipped("configs") / "defaults.yaml")


def given(options: dict[str, Any]) -> dict[str, Any]:
    """Leaves out the options that are None, and the groups that are then empty."""
    inner = {key: given(option) if isinstance(option, dict) else option for key, option in options.items()}
    return {key: option for key, option in inner.items() if option not in (None, {})}


def overlay(settings: dict[str, Any], changes: dict[str, Any], path: tuple[str, ...] = ()) -> dict[str, Any]:
    """Returns the settings with some changes, which nest as they do. An unknown key is refused."""
    merged = dict(settings)
    for key, change in changes.items():
        takes_any_name = path[:1] in (("prices",), ("weights",)) or path[:-1] == ("aliases",)
        if key not in settings and not takes_any_name:
            raise UnknownNameError.among("setting", key, settings)
        nested = isinstance(settings.get(key), dict) and isinstance(change, dict | None)
        merged[key] = overlay(settings[key], change or {}, (*path, key)) if nested else change
    return merged

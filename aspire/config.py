"""The settings of a run: the shipped defaults, then a user's file, then the command line."""

from pathlib import Path
from typing import Any, Self, cast

from pydantic import Field, PositiveInt, ValidationError, model_validator

from aspire import plugins
from aspire.contracts.errors import InputError, UnknownNameError, explain
from aspire.contracts.trials import Conditions, Model
from aspire.files import parse_mapping, read_text, shipped


class SearchConfig(Model):
    """The budgets of the fix loop and of evolution."""

    threshold: float = Field(gt=0, le=1)
    versions: PositiveInt
    versions_per_failure: PositiveInt
    candidates: int = Field(ge=2)
    parents: PositiveInt
    rounds: int = Field(ge=0)
    screening_seeds: PositiveInt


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


class Config(Conditions):
    """All settings. `configs/defaults.yaml` explains each."""

    tasks: list[str] = Field(min_length=1)
    agent: str
    skills: str
    search: SearchConfig
    verifier: VerifierConfig

    @property
    def conditions(self) -> Conditions:
        return Conditions(**{name: getattr(self, name) for name in Conditions.model_fields})


def load_config(file: Path | None = None, **options: object) -> Config:
    """Returns the defaults, overridden by a file and then by each option that is not None."""
    defaults = shipped("configs") / "defaults.yaml"
    settings = parse_mapping(read_text(defaults), defaults)
    if file:
        settings = _overlay(settings, parse_mapping(read_text(file), file))
    settings = _overlay(settings, {key: option for key, option in options.items() if option is not None})
    try:
        config = Config(**settings)
    except ValidationError as error:
        raise InputError(f"Invalid setting: {explain(error)}.") from None
    plugins.find("segmenters", config.perception)
    plugins.find("ik_solvers", config.ik)
    plugins.find("graspers", config.grasps)
    plugins.find("agents", config.agent)
    for group, aliases in config.aliases.model_dump().items():
        for name in aliases.values():
            plugins.find(cast(plugins.Group, group), name)
    return config


def _overlay(settings: dict[str, Any], changes: dict[str, Any], path: tuple[str, ...] = ()) -> dict[str, Any]:
    merged = dict(settings)
    for key, change in changes.items():
        if key not in settings and path[:-1] != ("aliases",):  # Any name can be given an alias.
            raise UnknownNameError.among("setting", key, settings)
        nested = isinstance(settings.get(key), dict) and isinstance(change, dict | None)
        merged[key] = _overlay(settings[key], change or {}, (*path, key)) if nested else change
    return merged

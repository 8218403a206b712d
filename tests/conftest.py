import os

import pytest
from hypothesis import settings

from aspire.config import load_config
from aspire.evaluation.evaluator import Evaluator, trials_for
from aspire.evaluation.tasks import benchmark_of
from aspire.evaluation.worker import Worker
from aspire.library.library import open_library
from aspire_envs.robosuite.benchmark import RobosuiteBenchmark
from fake_api import FakeApi
from lifting import FEW_SEEDS
from support import TASK

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def config():
    return load_config()


@pytest.fixture(scope="session")
def library():
    return open_library("starter")


@pytest.fixture(scope="session")
def worker():
    worker = Worker()
    yield worker
    worker.close()


@pytest.fixture(scope="session")
def other_worker():
    worker = Worker()
    yield worker
    worker.close()


@pytest.fixture(scope="session")
def run(worker, other_worker, config, library):
    """Runs a program on the real simulator, in the real sandbox, and returns its record. TASK stays loaded."""

    def run(source, seed=1001, task=TASK, tick_limit=1000, **limits):
        conditions = config.conditions.model_copy(update={"limits": config.limits.model_copy(update=limits)})
        (trial,) = trials_for(library.link(source), task, [seed], conditions)
        return (worker if task == TASK else other_worker).run(trial.model_copy(update={"tick_limit": tick_limit}))

    return run


@pytest.fixture(scope="session")
def result_of(run):
    """Returns the `result` of a program that must run to its end."""

    def result_of(source, **options):
        outcome = run(source, **options).outcome
        assert outcome.program_ok, (outcome.line, outcome.error)
        return outcome.result

    return result_of


@pytest.fixture(scope="session")
def evaluator(tmp_path_factory):
    with Evaluator(tmp_path_factory.mktemp("results")) as evaluator:
        yield evaluator


@pytest.fixture(scope="session")
def adapter():
    adapter = benchmark_of(TASK).open(TASK)
    yield adapter
    adapter.close()


@pytest.fixture(scope="module")
def few_robosuite_seeds():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(RobosuiteBenchmark, "seeds", FEW_SEEDS)
        yield


@pytest.fixture
def no_credentials(monkeypatch, tmp_path):
    """Leaves the SDKs no real key to find, and no metadata service to ask for one."""
    prefixes = ("ANTHROPIC_", "AWS_", "GOOGLE_", "CLOUD_ML_", "CLOUDSDK_", "XDG_CONFIG_")
    for name in [name for name in os.environ if name.startswith(prefixes) or name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(tmp_path / "google.json"))


@pytest.fixture
def api(no_credentials, monkeypatch):
    with FakeApi() as api:
        for name in ("ANTHROPIC_BASE_URL", "ANTHROPIC_BEDROCK_BASE_URL", "ANTHROPIC_VERTEX_BASE_URL"):
            monkeypatch.setenv(name, api.url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy-key")
        yield api
    assert api.refused == []

import pytest

from aspire.agents.agent import Workplace
from aspire.agents.jobs import Job
from aspire.agents.toolbox import Toolbox
from aspire.config import load_config
from aspire.evaluation.evaluator import Evaluator
from lifting import Log
from support import LIFT


@pytest.fixture(scope="module")
def warm(tmp_path_factory):
    with Evaluator(tmp_path_factory.mktemp("warm")) as evaluator:
        yield evaluator.pool


@pytest.fixture
def workplace(warm, tmp_path, monkeypatch):
    """Makes workplaces in one new run's folder, on a worker that has its task loaded."""
    monkeypatch.setattr(Evaluator, "pool", warm)
    with Evaluator(tmp_path / "run", progress=Log()) as evaluator:
        yield lambda **settings: Workplace(load_config(**{"service": {"backoff_s": 0}} | settings), evaluator)


@pytest.fixture
def new_toolbox(library):
    def new_toolbox(workplace, role="actor", name="test", **job):
        job = {"library": library, "seeds": [101, 102], "programs": 8, "programs_per_failure": 8} | job
        return Toolbox(Job(name, role, LIFT, **job), workplace.evaluator, workplace.config.conditions)

    return new_toolbox

"""What `sam2` and `sam3` do without the `vision` extra."""

import subprocess
import sys

import pytest

from aspire.config import load_config
from aspire.contracts.errors import InputError
from aspire.contracts.trials import PerceptionData
from aspire.providers.sam import weights
from aspire_evosearch.campaign import learn


@pytest.mark.parametrize("provider", ["sam2", "sam3"])
def test_a_missing_extra_gives_the_remedy_before_anything_is_written(provider, tmp_path, monkeypatch):
    monkeypatch.setattr(weights, "libraries", lambda: None)
    with pytest.raises(InputError, match=f"{provider} needs the `vision` extra.*scripts/setup --vision"):
        learn(load_config(perception=provider), tmp_path / "run")
    assert not list(tmp_path.iterdir())


def test_weights_are_located_once_and_a_copy_with_others_gets_its_own(monkeypatch):
    asked = []
    monkeypatch.setattr(weights, "locate", lambda _, name: asked.append(name) or PerceptionData(content=name))
    config = load_config(perception="sam2", weights={"sam2": "two", "sam3": "three"})
    assert config.conditions == config.conditions == config.model_copy(update={"repeat": 1}).conditions
    assert config.model_copy(update={"perception": "sam3"}).conditions.perception_data.content == "three"
    assert asked == ["two", "three"]


def test_asking_needs_no_pytorch():
    check = "import sys, aspire.providers.sam.segmenters; assert not {'torch', 'ray'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], timeout=60).returncode == 0

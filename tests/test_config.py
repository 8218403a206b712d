import pytest

from aspire.config import load_config
from aspire.contracts.errors import InputError


def test_the_defaults_follow_the_paper(config):
    search, verifier = config.search, config.verifier
    assert (search.versions_per_failure, search.versions, search.candidates, search.parents) == (3, 8, 8, 3)
    assert (search.threshold, search.rounds, verifier.programs, verifier.successes, verifier.seeds) == (0.8, 5, 2, 4, 5)


def test_a_file_overrides_the_defaults_and_options_override_the_file(tmp_path):
    file = tmp_path / "mine.yaml"
    file.write_bytes("protocol: paper\r\n\r\nskills: none\r\nlimits:\r\nsearch:\r\n  rounds: 1\r\n".encode("utf-8-sig"))
    config = load_config(file, skills="starter", protocol=None)
    assert (config.protocol, config.skills, config.search.rounds, config.search.parents) == ("paper", "starter", 1, 3)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"search: {round: 1}", "Did you mean 'rounds'"),
        (b"search: {threshold: 80}", "search.threshold"),
        (b"verifier: {successes: 6}", "cannot exceed"),
        (b"limits: {wall_s: 9999999999}", "limits.wall_s"),
        (b"- a list", "key: value"),
        (b"a: [", "not valid YAML"),
        (b"a: 2027-13-45", "not valid YAML"),
        ("protocol: v1".encode("utf-16"), "not UTF-8"),
        (b"#" * 1_000_001, "limit"),
    ],
    ids=lambda case: case if isinstance(case, str) else "",
)
def test_a_bad_file_names_its_fault(tmp_path, content, message):
    (tmp_path / "bad.yaml").write_bytes(content)
    with pytest.raises(InputError, match=message):
        load_config(tmp_path / "bad.yaml")


def test_a_user_can_add_an_alias(tmp_path):
    (tmp_path / "config.yaml").write_text("aliases: {ik_solvers: {trac-ik: mink}}")
    assert {"trac-ik", "pyroki"} < set(load_config(tmp_path / "config.yaml").aliases.ik_solvers)

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aspire.contracts.errors import InputError
from aspire.files import parse_mapping
from readers import PIECES, READERS, read

each_reader = pytest.mark.parametrize("name", READERS)
UNTIDY = {
    "Notepad": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old Mac": lambda text: text.replace("\n", "\r"),
    "blank lines": lambda text: "\n\n" + text.replace("\n", "\n\n"),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "no last line end": str.rstrip,
}


@each_reader
def test_a_file_as_editors_save_it_gives_the_clean_result(name, tmp_path):
    sample = READERS[name].sample
    clean = read(name, sample, tmp_path)
    assert {how: read(name, save(sample), tmp_path) for how, save in UNTIDY.items()} == dict.fromkeys(UNTIDY, clean)


@each_reader
@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_is_named_as_the_cause(name, encoding, tmp_path):
    with pytest.raises(InputError, match="not UTF-8"):
        read(name, f"{READERS[name].sample}é".encode(encoding), tmp_path)


@each_reader
@given(start=st.floats(0, 1), length=st.integers(0, 12), piece=st.sampled_from(PIECES))
def test_a_damaged_file_is_read_or_refused(name, tmp_path_factory, start, length, piece):
    sample = READERS[name].sample
    at = int(start * len(sample))
    with suppress(InputError):
        assert read(name, sample[:at] + piece + sample[at + length :], tmp_path_factory.mktemp("damaged")) is not None


@pytest.mark.parametrize("name", [name for name, reader in READERS.items() if reader.file.endswith(".yaml")])
def test_yaml_copied_from_a_web_page_gives_the_clean_result(name, tmp_path):
    sample = READERS[name].sample
    assert read(name, sample.replace(" ", "\u00a0"), tmp_path) == read(name, sample, tmp_path)


def test_numbers_are_decimal(tmp_path):
    assert read("config", READERS["config"].sample, tmp_path).search.rounds == 10
    assert parse_mapping("seeds: 051\nat: 1:30\nzero: 0\nhalf: 00.5", "") == {
        "seeds": "051",
        "at": "1:30",
        "zero": 0,
        "half": 0.5,
    }


@pytest.mark.parametrize(
    "text", ["a: &a [*a]", "a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))]
)
def test_aliases_cannot_blow_a_file_up(text):
    with pytest.raises(InputError, match="over the limit of 100,000 values"):
        parse_mapping(text, "mine.yaml")


def test_an_answer_is_sealed_with_its_settings_type(tmp_path):
    answers = "rig: {limits: {episode_ticks: 03000}, cameras: {robot0_eye_in_hand: {serial: 218622270002}}}"
    rig = read("answers", answers, tmp_path).rig
    assert (rig["limits.episode_ticks"], rig["cameras.robot0_eye_in_hand.serial"]) == (3000, "218622270002")

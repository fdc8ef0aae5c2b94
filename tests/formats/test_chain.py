import hashlib
import json

import pytest

from formats.chain import BrokenEvidenceError, EvidenceWriter, check_seal, read_stream
from formats.evidence import Defect


@pytest.fixture
def sealed(tmp_path):
    writer = EvidenceWriter(tmp_path)
    stream = writer.open("episode")
    for number in range(3):
        stream.append(Defect(at=number, symptom="café\n"))
    return writer.seal()


def test_records_come_back_in_order(tmp_path, sealed):
    assert check_seal(tmp_path, sealed) == sealed
    assert [json.loads(record)["at"] for record in read_stream(tmp_path / "episode.jsonl")] == [0, 1, 2]


def test_the_hash_is_as_documented(tmp_path, sealed):
    previous = ""
    for line in (tmp_path / "episode.jsonl").read_text().splitlines():
        stated = json.loads(line)["hash"]
        assert stated == hashlib.sha256((previous + line.replace(f'"hash":"{stated}",', "")).encode()).hexdigest()
        previous = stated


@pytest.mark.parametrize("name", ["episode.jsonl", "seal.json"])
def test_every_changed_byte_and_every_cut_is_found(tmp_path, sealed, name):
    whole = (tmp_path / name).read_bytes()
    for index in range(len(whole)):
        for damaged in (whole[:index], whole[:index] + bytes([whole[index] ^ 1]) + whole[index + 1 :]):
            (tmp_path / name).write_bytes(damaged)
            with pytest.raises(BrokenEvidenceError):
                check_seal(tmp_path, sealed)


def test_an_added_byte_is_found(tmp_path, sealed):
    with (tmp_path / "episode.jsonl").open("a") as file:
        file.write(" ")
    with pytest.raises(BrokenEvidenceError, match="does not end as it was sealed"):
        check_seal(tmp_path)


@pytest.mark.parametrize("name", ["episode.jsonl", "seal.json"])
def test_a_removed_file_is_named(tmp_path, sealed, name):
    (tmp_path / name).unlink()
    with pytest.raises(BrokenEvidenceError, match=name):
        check_seal(tmp_path, sealed)


def test_a_killed_writer_leaves_its_whole_records_readable(tmp_path, sealed):
    path = tmp_path / "episode.jsonl"
    path.write_bytes(path.read_bytes()[:-10])
    assert len(list(read_stream(path))) == 2

import hashlib
import socket
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from assin_sts.errors import AssinError
from assin_sts.resources.catalogue import Entry, File, catalogue
from assin_sts.resources.locate import cache_folder, find, obtain
from tests.builders import zipped

BODY = np.random.default_rng(0).bytes(600_000)
FILE = File("data.bin", len(BODY), hashlib.sha256(BODY).hexdigest())


@pytest.fixture
def entry(publisher, bare_machine):
    publisher.files["data.bin"] = BODY
    return Entry("thing", "encoder", publisher.url, "things", [FILE])


def cached(entry):
    return sorted(path.name for path in cache_folder(entry).iterdir())


def test_two_commands_at_once_download_once(entry, publisher):
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(obtain, [entry, entry])
    assert first == second
    assert first[0].read_bytes() == BODY
    assert len(publisher.requests) == 1
    assert cached(entry) == ["data.bin"]


@pytest.mark.parametrize("ranges", [True, False])
def test_a_broken_transfer_goes_on(entry, publisher, ranges):
    publisher.cuts, publisher.ranges = [2 << 16], ranges
    assert obtain(entry)[0].read_bytes() == BODY
    assert publisher.requests[1][1] == f"bytes={2 << 16}-"


@pytest.mark.parametrize("later", [BODY, BODY[::-1]], ids=["same file", "changed file"])
def test_a_later_command_resumes_only_the_same_file(entry, publisher, later):
    entry = replace(entry, files=[File("data.bin")])
    publisher.cuts = [1 << 16] * 3
    with pytest.raises(AssinError, match="keeps breaking off"):
        obtain(entry)
    assert find(entry) is None
    publisher.files["data.bin"] = later
    assert obtain(entry)[0].read_bytes() == later
    assert publisher.requests[-1][1] == f"bytes={3 << 16}-"


@pytest.mark.parametrize(
    ("body", "cause"), [(b"other", "wrong checksum"), (b"<html>Log in", "web page"), (None, "404")]
)
def test_a_bad_download_leaves_nothing(entry, publisher, body, cause):
    publisher.files["data.bin"] = body
    with pytest.raises(AssinError, match=cause):
        obtain(entry)
    assert cached(entry) == []


def test_data_folders_come_first_and_are_not_written(entry, publisher, tmp_path, monkeypatch):
    folder = tmp_path / "mine" / "things"
    folder.mkdir(parents=True)
    (folder / "all.zip").write_bytes(zipped({"top/data.bin": BODY}))
    monkeypatch.setenv("ASSIN_STS_DATA", f"{tmp_path / 'absent'}:{folder.parent}")
    assert obtain(replace(entry, files=[replace(FILE, archive="all.zip")]))[0].read_bytes() == BODY
    assert publisher.requests == []
    assert [path.name for path in folder.iterdir()] == ["all.zip"]


def test_offline_says_which_file_goes_where(cli, bare_machine, monkeypatch):
    with socket.socket() as closed:  # bound by this test, and not listening
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("ASSIN_STS_SOURCE_ASSIN2", f"http://127.0.0.1:{closed.getsockname()[1]}")
        message = cli("train", "--dataset", "assin2", fails="cannot be reached").stderr
    assert all(
        part in message
        for part in ("assin2-test.xml", str(bare_machine / "downloads" / "assin"), "sample")
    )


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=pytest.mark.needs(n)) for n in ("assin2", "sick", "sick-br")]
)
def test_corpora_from_their_publishers_layouts(name, cli, publisher, request):
    entry = catalogue()[name]
    originals = [path.read_bytes() for path in find(entry)]
    for file, content in zip(entry.files, originals, strict=True):
        publisher.files[file.archive or file.name] = (
            zipped({file.name: content}) if file.archive else content
        )
    request.getfixturevalue("bare_machine")
    assert "not here" in next(
        line for line in cli("data", "list").stdout.splitlines() if line.startswith(f"{name} ")
    )
    cli("data", "get", name, "--source", publisher.url)
    assert [path.read_bytes() for path in find(entry)] == originals


@pytest.mark.needs("wordnet")
def test_the_wordnet_from_nltks_layout(publisher, request):
    entry = catalogue()["wordnet"]
    heads = {
        file.name: path.read_bytes()[:5000]
        for file, path in zip(entry.files, find(entry), strict=True)
    }
    for archive in entry.archives:
        publisher.files[archive] = zipped(
            {n: head for n, head in heads.items() if n.startswith(archive[:-4])}
        )
    request.getfixturevalue("bare_machine")
    with pytest.raises(AssinError, match=r"(?s)wrong checksum.*--source conda"):
        obtain(entry, publisher.url)
    ours = replace(
        entry,
        archives={name: hashlib.sha256(data).hexdigest() for name, data in publisher.files.items()},
    )
    assert [path.read_bytes() for path in obtain(ours, publisher.url)] == list(heads.values())


def test_the_wordnet_through_a_conda_client(cli, bare_machine, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    cli("data", "get", "wordnet", "--source", "conda", fails="needs micromamba")
    names = " ".join(file.name for file in catalogue()["wordnet"].files)
    (tmp_path / "micromamba").write_text(
        '#!/bin/sh\nPATH=/usr/bin:/bin\nwhile [ "$1" != --prefix ]; do shift; '
        f"done\nfor name in {names}; do\n"
        'file="$2/lib/nltk_data/corpora/$name"; mkdir -p "$(dirname "$file")"; '
        'echo "$name" > "$file"; done\n'
    )
    (tmp_path / "micromamba").chmod(0o755)
    cli("data", "get", "wordnet", "--source", "conda")
    assert [path.read_text().strip() for path in find(catalogue()["wordnet"])] == names.split()

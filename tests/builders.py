"""Small inputs that several test modules make."""

import io
import re
import shutil
import subprocess
import sys
import zipfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from assin_sts.embeddings.sources import open_provider
from assin_sts.features.registry import group_class
from assin_sts.text.pairs import Pairs

ROOT = Path(__file__).parent.parent
SOURCE = [
    path for top in ("assin_sts", "features", "embeddings") for path in (ROOT / top).rglob("*.py")
]
FIXTURES = Path(__file__).parent / "fixtures"
COMMIT = "c0ffee".ljust(40, "0")  # of every repository on the tests' hub
TINY_ENCODER = FIXTURES / "encoders" / "bert"


def _address_of(server):
    """A busy machine can print a progress bar or a library's warning first."""
    said = []
    for line in server.stderr:
        if found := re.search(r"Serving on (http://\S+)", line):
            return found[1]
        said.append(line)
    raise AssertionError(f"The service ended before it listened:\n{''.join(said)}")


@contextmanager
def service_process(*options, port=0):
    """A running `serve`, and its address."""
    command = [sys.executable, "-m", "assin_sts", "serve", *options, "--port", str(port)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield server, _address_of(server)
        finally:
            ended, _ = server.poll(), server.kill()
            said = server.stderr.read()
            assert not ended and "Traceback" not in said, (ended, said)


@contextmanager
def running_service(*options):
    with service_process(*options) as (_, address):
        yield address


def program(request, *names):
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if request.config.getoption("--require-resources") else pytest.skip)(
            f"{names[0]} is not on PATH"
        )
    return path


_BRAZIL = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Setup/L10N">
<prop oor:name="ooSetupSystemLocale"><value>pt-BR</value></prop></item>
</oor:items>"""


def saved_by_libreoffice(request, path, extension, *options):
    """Open a file in LibreOffice under a Brazilian locale, and save it in another format."""
    profile, folder = path.parent / "profile", path.parent / "saved"
    (profile / "user").mkdir(parents=True, exist_ok=True)
    (profile / "user" / "registrymodifications.xcu").write_text(_BRAZIL)
    command = [
        program(request, "soffice"),
        f"-env:UserInstallation={profile.as_uri()}",
        "--headless",
        *options,
    ]
    subprocess.run(
        [*command, "--convert-to", extension, "--outdir", folder, path],
        check=True,
        capture_output=True,
    )
    return folder / f"{path.stem}.{extension}"


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def word2vec_text(words, matrix, header=True):
    lines = [f"{word} {' '.join(map(str, row))}" for word, row in zip(words, matrix, strict=True)]
    return "".join(
        f"{line}\n" for line in [f"{len(words)} {matrix.shape[1]}"] * header + lines
    ).encode()


def word2vec_binary(words, matrix):
    rows = (
        word.encode() + b" " + row.astype("<f4").tobytes() + b"\n"
        for word, row in zip(words, matrix, strict=True)
    )
    return f"{len(words)} {matrix.shape[1]}\n".encode() + b"".join(rows)


def nlpl_archive(words, matrix):
    models = {
        "model.txt": word2vec_text(words, matrix),
        "model.bin": word2vec_binary(words, matrix),
    }
    return zipped({"LIST": "63\n", "README": "A test archive.\n", "meta.json": "{}", **models})


def random_vectors(words, dimensions=8, seed=0):
    return np.random.default_rng(seed).normal(size=(len(words), dimensions)).astype(np.float32)


def pairs_of(*couples):
    return Pairs.of(*zip(*couples, strict=True))


def fitted(name, texts=(), embeddings=None):
    group = group_class(name)(
        open_provider(embeddings and str(embeddings), str(TINY_ENCODER), texts=texts)
    )
    group.fit(list(texts))
    return group


def values(group, text_a, text_b):
    return dict(zip(group.columns, group.transform(pairs_of((text_a, text_b)))[0], strict=True))


def install_group(folder, monkeypatch, name, source):
    """Make `source` a package that declares one feature group, whose class is `name` with a
    capital.
    """
    (folder / f"my_{name}.py").write_text(source)
    (about := folder / f"my_{name}-1.dist-info").mkdir()
    (about / "METADATA").write_text(f"Name: my-{name}\nVersion: 1\n")
    (about / "entry_points.txt").write_text(
        f"[assin_sts.features]\n{name} = my_{name}:{name.title()}\n"
    )
    monkeypatch.syspath_prepend(folder)


SURFACE = "lexical,negation,numbers"
RECIPES = {
    "bilstm": ["--features", "lexical,embedding,centrality,neighbours"],
    "basic": ["--features", "none"],
    "encoder": [
        "--arch",
        "encoder",
        "--encoder",
        TINY_ENCODER,
        "--features",
        SURFACE,
        "--ignore-case",
    ],
    "ensemble": ["--arch", "ensemble", "--encoder", TINY_ENCODER, "--features", SURFACE],
    "frozen": ["--arch", "encoder", "--encoder", TINY_ENCODER, "--freeze", "--features", "none"],
    "fast": ["--arch", "fast", "--encoder", TINY_ENCODER, "--embeddings", "assin"],
}

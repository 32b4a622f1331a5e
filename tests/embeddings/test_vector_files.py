import bz2
import gzip
import pickle
import tracemalloc

import numpy as np
import pytest
from gensim.models import FastText, KeyedVectors
from gensim.models.fasttext import save_facebook_model
from safetensors.numpy import save

from assin_sts.embeddings.sources import open_provider
from assin_sts.errors import AssinError
from tests.builders import nlpl_archive, random_vectors, word2vec_binary, word2vec_text, zipped

WORDS = ["casa", "maçã", "nan", "null", "10", "."]
MATRIX = random_vectors(WORDS)
TEXT, BINARY = word2vec_text(WORDS, MATRIX), word2vec_binary(WORDS, MATRIX)
FORMS = {
    "text": TEXT,
    "windows": b"\xef\xbb\xbf" + TEXT.replace(b"\n", b" \r\n"),
    "glove": word2vec_text(WORDS, MATRIX, header=False),
    "binary": BINARY,
    "gzip": gzip.compress(BINARY),
    "bzip2": bz2.compress(TEXT),
    "zip": zipped({"folder/cbow.txt": TEXT, "__MACOSX/._cbow.txt": "x"}),
    "nlpl": nlpl_archive(WORDS, MATRIX),
}


def load(tmp_path, content):
    (tmp_path / "vectors").write_bytes(content)
    return open_provider(str(tmp_path / "vectors")).vectors


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_mapped_vectors(tmp_path, form):
    vectors = load(tmp_path, FORMS[form])
    found, known = vectors.lookup([*WORDS, "outra"])
    np.testing.assert_array_equal(found, [*MATRIX, np.zeros(8)])
    assert known.tolist() == [True] * 6 + [False]
    assert isinstance(vectors.matrix, np.memmap)
    assert vectors.checksum == load(tmp_path, TEXT).checksum


@pytest.mark.parametrize("suffix", [".txt", ".bin"])
def test_trained_files_equal_gensims_reading(cli, tmp_path, suffix):
    path = tmp_path / f"v{suffix}"
    cli(
        "embeddings",
        "train",
        "--dataset",
        "sample",
        "--dimensions",
        12,
        "--epochs",
        2,
        "--out",
        path,
    )
    theirs = KeyedVectors.load_word2vec_format(str(path), binary=suffix == ".bin")
    np.testing.assert_array_equal(
        open_provider(str(path)).vectors.lookup(theirs.index_to_key)[0], theirs.vectors
    )


def test_fasttext_binary_equals_gensim(tmp_path):
    model = FastText([WORDS] * 5, vector_size=8, min_count=1, bucket=50, workers=1)
    save_facebook_model(model, str(tmp_path / "f.bin"))
    vectors = load(tmp_path, gzip.compress((tmp_path / "f.bin").read_bytes()))
    np.testing.assert_allclose(vectors.lookup(WORDS)[0], model.wv[WORDS], atol=1e-6)


def test_odd_keys_are_read_or_counted(cli, tmp_path):
    content = b"6 2\nus$ 0,00 1 2\n 3 4\nma\xc3 5 6\nCasa 7 8\ncasa 9 10\nLisboa 11 12\n"
    (tmp_path / "vectors").write_bytes(content)
    notices = cli("embeddings", "get", tmp_path / "vectors").stderr
    assert all(
        f"1 vector {why}" in notices
        for why in ("with no key", "whose key is not whole", "whose key repeats")
    )
    assert load(tmp_path, content).lookup(["us$ 0,00", "casa", "lisboa"])[0].tolist() == [
        [1, 2],
        [9, 10],
        [11, 12],
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"<!DOCTYPE html><html>", "web page"),
        (TEXT[:-40], "row 7: expected a word and 8 numbers"),
        (TEXT.replace(b"6 8", b"9 8", 1), "cut off"),
        (BINARY[:-9], "cut off"),
        (gzip.compress(TEXT)[:-30], "cut off"),
        (FORMS["nlpl"][:-30], "cut off"),
        (zipped({"a.txt": TEXT, "b.txt": TEXT}), "one vector file"),
        (pickle.dumps(WORDS), "pickle"),
        (b"", "does not hold word vectors"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_leaves_nothing_in_the_cache(tmp_path, bare_machine, content, message):
    with pytest.raises(AssinError, match=message):
        load(tmp_path, content)
    assert [
        path for path in bare_machine.rglob("*") if path.is_file() and path.suffix != ".lock"
    ] == []


def test_conversion_streams_and_happens_once(cli, tmp_path):
    words = [f"w{i}" for i in range(60_000)]
    (tmp_path / "big.bin").write_bytes(word2vec_binary(words, random_vectors(words, 200)))
    tracemalloc.start()
    assert "Converting" in cli("embeddings", "get", tmp_path / "big.bin").stderr
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.6 * (tmp_path / "big.bin").stat().st_size
    assert "Converting" not in cli("embeddings", "get", tmp_path / "big.bin").stderr


def test_nilc_from_the_hubs_layout(cli, publisher, bare_machine):
    publisher.files = {
        "embeddings.safetensors": save({"embeddings": MATRIX}),
        "vocab.txt": "\n".join(WORDS[1:]).encode(),
    }
    cli("embeddings", "get", "nilc", "--source", publisher.url, fails="5 words for 6 vectors")
    publisher.files["vocab.txt"] = "\n".join(WORDS).encode()
    cli("embeddings", "get", "nilc", "--source", publisher.url)
    np.testing.assert_array_equal(
        open_provider("nilc", lookup_version=1).vectors.lookup(WORDS)[0], MATRIX
    )


def test_one_source_never_stands_in_for_another(cli, tmp_path, bare_machine, monkeypatch):
    (tmp_path / "cbow_s300.zip").write_bytes(FORMS["zip"])
    monkeypatch.setenv("ASSIN_STS_DATA", str(tmp_path))
    assert "6 words" in cli("embeddings", "get", "nilc").stdout
    options = ["--embeddings", "nlpl63", "--features", "none", "--out", tmp_path / "m"]
    cli("train", "--dataset", "sample", *options, fails="63.zip")
    assert not (tmp_path / "m").exists()


def test_new_models_look_numbers_up_as_nilc_trained_them(tmp_path):
    for name in ("cbow_s300.txt", "mine.txt"):
        (tmp_path / name).write_bytes(word2vec_text(["casa", "0000", "0,0"], MATRIX[:3]))
    found = [
        open_provider(str(tmp_path / name), lookup_version=version)
        .vectors.find(["casa", "2014", "3,5"])
        .tolist()
        for name, version in (("cbow_s300.txt", 2), ("cbow_s300.txt", 1), ("mine.txt", 2))
    ]
    assert found == [[0, 1, 2], [0, -1, -1], [0, -1, -1]]

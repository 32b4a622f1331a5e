import json
import pickle
import shutil

import numpy as np
import pytest
import tokenizers

from assin_sts.embeddings.encoders.bert import Bert
from assin_sts.embeddings.encoders.cross_encoder import join
from assin_sts.embeddings.encoders.files import find_encoder
from assin_sts.embeddings.encoders.tokeniser import Tokeniser
from assin_sts.embeddings.sources import open_provider
from assin_sts.errors import AssinError
from tests.builders import FIXTURES, TINY_ENCODER, pairs_of

# Made by fixtures/make_encoder_references.py.
REFERENCES = json.loads((FIXTURES / "encoders" / "references.json").read_text())


def encoder(name):
    return open_provider(None, str(name)).encoder


@pytest.mark.parametrize(
    "name", ["bert", "roberta", "distilbert", pytest.param("minilm", marks=pytest.mark.needs("minilm"))]
)
def test_vectors_equal_those_of_sentence_transformers(name):
    vectors = encoder(name if name == "minilm" else FIXTURES / "encoders" / name).vectors(REFERENCES["texts"])
    np.testing.assert_allclose(vectors, REFERENCES["vectors"][name], atol=1e-4)


def test_a_long_text_is_read_to_its_end():
    long = "homem " * 200
    cosine = encoder(TINY_ENCODER).similarities(pairs_of((long + "a" * 40, long + "b" * 40)))[0, 0]
    assert cosine < 0.9999


def test_a_model_on_the_hub_is_fetched_once_at_one_revision(publisher, bare_machine, monkeypatch):
    for path in TINY_ENCODER.iterdir():
        for revision in ("main", "c0ffee"):
            publisher.files[f"lab/tiny/resolve/{revision}/{path.name}"] = path.read_bytes()
    monkeypatch.setenv("HF_ENDPOINT", publisher.url)
    monkeypatch.delenv("HF_HUB_OFFLINE")
    assert encoder("lab/tiny").bert.files.revision == "c0ffee"
    with pytest.raises(AssinError, match="answered 404"):
        encoder("lab/absent")
    publisher.files.clear()
    np.testing.assert_allclose(
        encoder("lab/tiny").vectors(REFERENCES["texts"]), REFERENCES["vectors"]["bert"], atol=1e-4
    )


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("pytorch_model.bin", pickle.dumps(print), "builtins.print, which is not a plain tensor"),
        ("pytorch_model.bin", (TINY_ENCODER / "pytorch_model.bin").read_bytes()[:-100], "cannot be read"),
        ("config.json", b'{"model_type": "gpt2"}', "of type 'gpt2'"),
    ],
    ids=["code", "cut off", "another family"],
)
def test_bad_models_are_refused(tmp_path, file, content, message):
    shutil.copytree(TINY_ENCODER, tmp_path / "model")
    (tmp_path / "model" / file).write_bytes(content)
    with pytest.raises(AssinError, match=message):
        encoder(tmp_path / "model")


@pytest.mark.needs("minilm")
def test_a_first_few_texts_get_the_whole_tokenisers_pieces():
    files = find_encoder("minilm")
    whole = tokenizers.Tokenizer.from_file(str(files.paths["tokenizer.json"]))
    for texts in (["Ação: R$ 1.500,00 à vista!", "ﬁm  ①②\u0301 東京 😀 \U000f0000\U000f0001 a", " "], ["a<s>b <mask>"]):
        assert Tokeniser(files).encode(texts) == [(e.ids, e.offsets) for e in map(whole.encode, texts)]


def test_a_cross_encoder_finds_each_texts_tokens_again():
    bert = Bert(find_encoder(str(TINY_ENCODER)))
    texts = bert.tokenise(["um cão " * 200, "gato", "a casa", "o rio " * 90])
    windows, places = join(bert, texts[:2], texts[2:])
    assert max(map(len, windows)) <= bert.positions
    assert [np.concatenate(windows)[own].tolist() for own in places] == [
        np.concatenate(t.windows).tolist() for t in texts
    ]

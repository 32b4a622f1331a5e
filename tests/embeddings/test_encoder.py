import json
import pickle
import shutil

import ml_dtypes
import numpy as np
import pytest
import tokenizers
from safetensors.numpy import load_file, save_file

from assin_sts.embeddings.encoders.checkpoint import in_int8, stored_tensors
from assin_sts.embeddings.encoders.files import find_encoder
from assin_sts.embeddings.encoders.tokeniser import Tokeniser
from assin_sts.embeddings.sources import open_provider
from assin_sts.errors import AssinError
from assin_sts.runtime.notices import collected
from assin_sts.text.pairs import Pairs
from assin_sts.training.readers import Apart
from tests.builders import FIXTURES, TINY_ENCODER, pairs_of
from tests.embeddings.steps import ENCODERS, VARIANTS, write_variant

# Made by fixtures/make_encoder_references.py.
REFERENCES = json.loads((FIXTURES / "encoders" / "references.json").read_text())


def encoder(name):
    return open_provider(None, str(name)).encoder


@pytest.mark.parametrize(
    "name",
    ["bert", "roberta", "distilbert", pytest.param("minilm", marks=pytest.mark.needs("minilm"))],
)
def test_vectors_equal_those_of_sentence_transformers(name):
    vectors = encoder(name if name == "minilm" else FIXTURES / "encoders" / name).vectors(
        REFERENCES["texts"]
    )
    np.testing.assert_allclose(vectors, REFERENCES["vectors"][name], atol=1e-4)


def test_a_long_text_is_read_to_its_end():
    long = "homem " * 200
    cosine = encoder(TINY_ENCODER).similarities(pairs_of((long + "a" * 40, long + "b" * 40)))[0, 0]
    assert cosine < 0.9999


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("pytorch_model.bin", pickle.dumps(print), "builtins.print, which is not a plain tensor"),
        (
            "pytorch_model.bin",
            (TINY_ENCODER / "pytorch_model.bin").read_bytes()[:-100],
            "cannot be read",
        ),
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
    for texts in (
        ["Ação: R$ 1.500,00 à vista!", "ﬁm  ①②\u0301 東京 😀 \U000f0000\U000f0001 a", " "],
        ["a<s>b <mask>"],
    ):
        assert Tokeniser(files).encode(texts) == [
            (e.ids, e.offsets) for e in map(whole.encode, texts)
        ]


@pytest.mark.parametrize("name", VARIANTS)
@pytest.mark.usefixtures("full_precision")
def test_prompts_pooling_and_dense_layers_equal_those_of_sentence_transformers(tmp_path, name):
    ours, texts = encoder(write_variant(name, tmp_path / "model")), REFERENCES["texts"]
    np.testing.assert_allclose(
        ours.vectors(texts), json.loads((ENCODERS / "steps.json").read_text())[name], atol=2e-4
    )
    in_training = Apart(ours, directed=False, rank=2, seed=0)
    similarities = in_training.read(Pairs.of(texts[:2], texts[2:]), np.arange(2)).detach()
    np.testing.assert_allclose(
        similarities, ours.similarities(Pairs.of(texts[:2], texts[2:])), atol=1e-4
    )


@pytest.mark.parametrize("name", ["max", "prompt", "lower case"])
def test_lookup_version_1_applies_none_of_them(tmp_path, name):
    first = open_provider(
        None, str(write_variant(name, tmp_path / "model")), lookup_version=1
    ).encoder
    np.testing.assert_allclose(
        first.vectors(REFERENCES["texts"]), REFERENCES["vectors"]["roberta"], atol=1e-4
    )


def test_a_part_that_is_not_applied_is_warned_of(tmp_path):
    modules = write_variant("dense", tmp_path / "model") / "modules.json"
    modules.write_text(modules.read_text().replace("models.Dense", "models.LayerNorm"))
    with collected() as notices:
        assert encoder(tmp_path / "model").vectors(["a"]).shape == (1, 16)
    assert "'2_Dense' of the encoder folder:model is not applied" in str(notices[0])


def test_sharded_weights_in_bfloat16(tmp_path):
    folder = shutil.copytree(ENCODERS / "roberta", tmp_path / "model")
    weights = {
        name: array.astype(ml_dtypes.bfloat16)
        for name, array in load_file(folder / "model.safetensors").items()
    }
    (folder / "model.safetensors").unlink()
    shards = {name: f"model-{number % 2}.safetensors" for number, name in enumerate(weights)}
    for shard in set(shards.values()):
        save_file(
            {name: array for name, array in weights.items() if shards[name] == shard},
            folder / shard,
        )
    (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": shards}))
    np.testing.assert_allclose(
        encoder(folder).vectors(REFERENCES["texts"]), REFERENCES["vectors"]["roberta"], atol=0.05
    )


def with_settings(path, **settings):
    path.write_text(json.dumps(json.loads(path.read_text()) | settings))


def test_the_tokenisers_limit_holds_from_lookup_version_3(tmp_path):
    folder = write_variant("max", tmp_path / "model")
    (folder / "sentence_bert_config.json").write_text("{}")
    with_settings(folder / "tokenizer_config.json", model_max_length=12)
    second, third = (
        open_provider(None, str(folder), lookup_version=version).encoder.transformer
        for version in (2, 3)
    )
    assert (second.limit, third.limit) == (second.positions, 12)


def test_a_setting_that_is_not_applied_gets_a_warning(tmp_path):
    folder = write_variant("dense", tmp_path / "model")
    with_settings(folder / "config_sentence_transformers.json", truncate_dim=4)
    with_settings(folder / "2_Dense" / "config.json", use_residual=True)
    with collected() as notices:
        encoder(folder)
    assert all(
        any(name in str(found) for found in notices) for name in ("truncate_dim", "use_residual")
    )


def test_an_int8_checkpoint_is_read_as_floats(tmp_path):
    matrix = np.random.default_rng(0).normal(size=(5, 8)).astype(np.float32) * np.float32(
        [[1], [9], [0], [1e-3], [1]]
    )
    save_file(in_int8({"matrix": matrix, "bias": matrix[0]}), tmp_path / "model.safetensors")
    read = stored_tensors([tmp_path / "model.safetensors"])
    assert set(read) == {"matrix", "bias"}
    assert (abs(read["matrix"][:] - matrix) <= abs(matrix).max(axis=1, keepdims=True) / 253).all()
    assert (read["matrix"][1:2] == read["matrix"][:][1]).all()
    assert (read["bias"][:] == matrix[0]).all()

"""Encoders that only `transformers` can read. It is the reference for their values."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
import transformers

import assin_sts
from assin_sts.embeddings.encoders.cross_encoder import CrossEncoder
from assin_sts.embeddings.sources import open_provider
from assin_sts.training.readers import Apart, Together
from tests.builders import FIXTURES, TINY_ENCODER, pairs_of

ROBERTA = FIXTURES / "encoders" / "roberta"
COUPLES = [("Um homem toca", "homem"), ("a casa do rio", "Outro texto, com 12.")]
LONG = ("longo " * 60, "a casa do rio " * 9)


@pytest.fixture(scope="module")
def deberta(tmp_path_factory):
    """With a classifier, and with fewer relative positions than a long text has."""
    folder = tmp_path_factory.mktemp("deberta")
    tokeniser = transformers.BertTokenizer.from_pretrained(TINY_ENCODER)
    torch.manual_seed(0)
    config = transformers.DebertaV2Config(
        vocab_size=len(tokeniser),
        hidden_size=16,
        pooler_hidden_size=16,
        intermediate_size=24,
        num_hidden_layers=2,
        num_attention_heads=2,
        max_position_embeddings=64,
        relative_attention=True,
        position_buckets=24,
        pos_att_type=["p2c", "c2p"],
        share_att_key=True,
        position_biased_input=False,
        initializer_range=0.3,
        num_labels=3,
    )
    transformers.DebertaV2ForSequenceClassification(config).save_pretrained(folder)
    tokeniser.save_pretrained(folder)
    return folder


def encoder(folder, **options):
    return open_provider(None, str(folder), **options).encoder


def mean_vector(model, ids):
    with torch.no_grad():
        return model.eval()(torch.tensor([ids])).last_hidden_state[0].mean(0).numpy()


def test_deberta_gives_the_vectors_and_the_logits_of_transformers(deberta):
    theirs = transformers.AutoModelForSequenceClassification.from_pretrained(deberta).eval()
    tokeniser, ours = transformers.AutoTokenizer.from_pretrained(deberta), encoder(deberta)
    texts = ["homem", "a casa do rio", "o " * 50]
    expected = [mean_vector(theirs.deberta, tokeniser(text).input_ids) for text in texts]
    np.testing.assert_allclose(ours.vectors(texts), expected, atol=1e-4)
    with torch.no_grad():
        logits = [theirs(**tokeniser(*both, return_tensors="pt")).logits[0] for both in COUPLES]
    found = CrossEncoder(ours, {}).summaries(pairs_of(*COUPLES))
    np.testing.assert_allclose(found[:, -3:], np.array(logits), atol=1e-4)
    ours.int8 = True
    assert 0 < abs(CrossEncoder(ours, {}).summaries(pairs_of(*COUPLES)) - found).mean() < 0.05


@pytest.mark.usefixtures("full_precision")
@pytest.mark.parametrize("name", ["bert", "deberta"])
def test_what_is_tuned_in_pytorch_scores_alike_in_onnx(name, deberta):
    base, pairs = encoder(deberta if name == "deberta" else TINY_ENCODER), pairs_of(*COUPLES, LONG)
    apart, together = (kind(base, directed=True, rank=4, seed=0) for kind in (Apart, Together))
    torch.manual_seed(0)
    for parameter in [*apart.parameters.values(), *together.parameters.values()]:
        parameter.detach().copy_((0.1 * torch.randn(parameter.shape)).half())
    tuned = base.tuned(apart.export()).similarities(pairs, directed=True)
    np.testing.assert_allclose(apart.read(pairs, np.arange(3)).detach(), tuned, atol=1e-4)
    assert not np.allclose(tuned, base.similarities(pairs, directed=True), atol=1e-3)
    read = CrossEncoder(base, together.export()).summaries(pairs)
    np.testing.assert_allclose(together.read(pairs, np.arange(3)).detach(), read, atol=1e-4)


def test_a_long_pair_is_read_whole(deberta):
    base = encoder(deberta)
    (windows,) = CrossEncoder(base, {}).windows(pairs_of(LONG))
    assert max(map(len, windows)) <= base.transformer.limit
    marks = 3 * len(windows)
    own = sum(len(one) - 2 for text in base.tokenise(LONG) for one in text.windows)
    assert sum(map(len, windows)) - marks == own


def test_robertas_positions_follow_its_padding_token(tmp_path):
    shutil.copytree(ROBERTA, tmp_path / "model")
    config = json.loads((ROBERTA / "config.json").read_text()) | {"pad_token_id": 0}
    (tmp_path / "model" / "config.json").write_text(json.dumps(config))
    ours, text = encoder(tmp_path / "model"), "a casa do rio"
    ids = ours.tokenise([text])[0].windows[0]
    assert 0 not in ids
    expected = mean_vector(transformers.AutoModel.from_pretrained(tmp_path / "model"), ids)
    np.testing.assert_allclose(ours.vectors([text])[0], expected, atol=1e-4)
    earlier = encoder(tmp_path / "model", lookup_version=3).vectors([text])
    np.testing.assert_allclose(earlier, encoder(ROBERTA).vectors([text]), atol=1e-6)


def test_a_tuned_cross_encoder_scores_with_no_pytorch(cli, deberta, tmp_path):
    train = ["train", "--dataset", "sample", "--arch", "cross", "--epochs", 1]
    cli(*train, "--encoder", deberta, "--out", tmp_path / "model")
    a, b = COUPLES[1]
    score = assin_sts.score(a, b, model=tmp_path / "model")
    assert score == pytest.approx(assin_sts.score(b, a, model=tmp_path / "model"), abs=1e-4)
    without = (
        "import atexit, sys; sys.modules['transformers'] = None; from assin_sts.cli import main; "
        "atexit.register(lambda: 'torch' in sys.modules and print('imported PyTorch')); main()"
    )

    def run(*arguments):
        command = [sys.executable, "-c", without, *map(str, arguments)]
        environment = os.environ | {"ASSIN_STS_HOME": str(tmp_path / "home")}
        return subprocess.run(command, capture_output=True, text=True, env=environment)

    assert float(run("score", "--model", tmp_path / "model", a, b).stdout) == pytest.approx(
        score, abs=1e-3
    )
    refused = run(*train, "--out", tmp_path / "other")
    assert refused.returncode == 1
    assert refused.stderr.endswith('pip install ".[encoders]"\n')

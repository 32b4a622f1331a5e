"""A scorer in other libraries' terms. `benchmarks/other_tools.py` runs the libraries themselves."""

import asyncio
import json

import numpy as np
import pytest
from sklearn.metrics.pairwise import cosine_similarity

import assin_sts
from assin_sts.embeddings.sources import open_provider

TEXTS = ["o voo foi cancelado", "bom dia", "um gato dorme no sofá"]


def test_langchains_and_mtebs_methods():
    scorer = assin_sts.load("fast")
    vectors = scorer.encode(TEXTS)
    assert (
        scorer.embed_documents(TEXTS)
        == asyncio.run(scorer.aembed_documents(TEXTS))
        == vectors.tolist()
    )
    assert scorer.embed_query(TEXTS[1]) == pytest.approx(vectors[1].tolist(), abs=1e-6)
    np.testing.assert_allclose(
        scorer.similarity(3 * vectors, vectors), cosine_similarity(vectors), atol=1e-5
    )
    np.testing.assert_allclose(scorer.similarity_pairwise(vectors, 2 * vectors), 1, atol=1e-5)


def test_encode_warns_of_an_option_that_would_change_its_answer(recwarn):
    scorer = assin_sts.load("fast")
    scorer.encode(TEXTS, batch_size=8, convert_to_tensor=False, show_progress_bar=True)
    assert not recwarn
    with pytest.warns(UserWarning, match="ignores convert_to_tensor=True"):
        scorer.encode(TEXTS, convert_to_tensor=True)


def test_an_exported_encoder_gives_the_tuned_vectors(cli, trained, tmp_path):
    cli("export", "--model", trained("encoder"), "--out", tmp_path / "out")
    scorer = assin_sts.load(trained("encoder"))
    exported = open_provider(None, str(tmp_path / "out")).encoder.vectors(TEXTS)
    np.testing.assert_allclose(exported, scorer.encode(TEXTS), atol=1e-5)
    cli("export", "--model", trained("encoder"), "--out", tmp_path / "out", fails="already exists")
    cli("export", "--model", "fast", "--out", tmp_path / "other", fails="no transformer")


def test_the_exported_default_scorer_names_its_tokeniser(cli, tmp_path):
    cli("export", "--out", tmp_path / "out")
    settings = json.loads((tmp_path / "out" / "tokenizer_config.json").read_text(encoding="utf-8"))
    assert settings == {"tokenizer_class": "PreTrainedTokenizerFast", "pad_token": "<pad>"}


def test_an_asymmetric_group_gets_a_warning(caplog):
    def gap(text_a, text_b):
        return {"signed": len(text_a) - len(text_b), "plain": abs(len(text_a) - len(text_b))}

    assin_sts.PairFeatures([gap]).fit([TEXTS[:2], TEXTS[1:]])
    assert "for 2 of 2 pairs, 'signed' changes" in caplog.text


def test_a_very_long_text_has_a_vector_and_two_vectors_have_one_similarity():
    scorer = assin_sts.load("fast")
    long, short = scorer.encode(["o voo foi cancelado " * 2000, "o voo foi cancelado"])
    assert float(scorer.similarity(long, short)) == pytest.approx(1, abs=0.01)

"""Each recipe runs at a tiny size, and gives a model that the product can use."""

import json
from dataclasses import replace

import numpy as np
import pytest

import assin_sts
from assin_sts.corpora.datasets import load_dataset
from assin_sts.embeddings.encoders.bert import Bert
from assin_sts.embeddings.encoders.files import find_encoder
from assin_sts.matching.model.network import ListNetwork
from assin_sts.matching.pairs import softmax
from assin_sts.resources.home import sha256
from assin_sts.workflows.match import MatchOptions, match
from recipes import DATA
from recipes.encoder.vocabulary import kept_pieces, tokenised, trimmed_tokeniser
from recipes.matcher import __main__ as matcher_recipe
from recipes.matcher.listwise import Lists, fit_network, forward
from recipes.matcher.networks import Size
from recipes.scorers import best, default, entailment, fast, large
from recipes.scorers.word_relations import OPPOSITE_SWAPPED, OPPOSITES, SYNONYMS, relation_pairs
from tests.builders import TINY_ENCODER
from tests.matching.test_matcher import PAYMENTS, REGISTRY


def test_the_matcher_from_generated_tables_alone(tmp_path):
    matcher_recipe.build(tmp_path, size=Size(0.02, 100, 200))
    manifest = json.loads((tmp_path / "matcher.json").read_text())
    assert manifest["trained_on"] == {
        name: sha256(DATA / name) for name in ("questions.csv", "question_parts.csv")
    }
    assert set(manifest["inputs"]["first_pass"]) < set(manifest["inputs"]["second_pass"])
    links = match(PAYMENTS, REGISTRY, MatchOptions(top=1, networks=str(tmp_path))).outcome.links
    assert links.right[:3].tolist() == [0, 1, 2]


def test_numpy_runs_the_network_that_tensorflow_trained():
    """The partner is the candidate with the greatest first feature, if that is positive."""
    features, lists = (
        np.random.default_rng(0).normal(size=(3000, 3)).astype(np.float32),
        np.arange(3000) // 3,
    )
    is_partner = (features[:, 0] == features[:, 0].reshape(-1, 3).max(axis=1)[lists]) & (
        features[:, 0] > 0
    )
    weights = fit_network(
        Lists(
            features,
            is_partner,
            np.arange(0, 3001, 3),
            np.full(1000, 1e-3),
            np.ones(1000, bool),
            np.zeros(1000),
        ),
        300,
        0,
    )
    rated = ListNetwork(list("abc"), weights).rate(dict(zip("abc", features.T, strict=True)), lists)
    theirs = (
        forward(weights, features.reshape(-1, 3, 3), np.ones((1000, 3), np.float32))
        .numpy()
        .reshape(-1, 2)
    )
    np.testing.assert_allclose(rated, theirs, atol=1e-4)
    assert np.mean((softmax(rated[:, 0], lists) > 0.5) == is_partner) > 0.93


@pytest.mark.needs(
    "assin1-br", "assin1-pt", "assin2", "minilm", "wordnet", "lx-simlex", "lx-wordsim"
)
def test_the_scorers(tmp_path, monkeypatch):
    corpus = load_dataset("sample")
    for module in (best, large, fast):
        monkeypatch.setattr(
            module,
            "beyond_corpora",
            lambda *given, whole=module.beyond_corpora: whole(*given).take(slice(0, None, 40)),
        )
    # The dev split has only 18 pairs.
    monkeypatch.setattr("recipes.scorers.corpus._NEAR_COPY_SHARE", 0.5)
    monkeypatch.setattr(fast, "_FORMS", 3000)
    monkeypatch.setattr(fast, "_VARIED_WORDS", 500)
    vectors = zip(
        fast.common_words(3000),
        np.random.default_rng(0).normal(size=(3000, 64)).round(3),
        strict=True,
    )
    lines = [" ".join([word, *map(str, vector)]) for word, vector in vectors]
    (tmp_path / "words.vec").write_text("\n".join(["3000 64", *lines, ""]), encoding="utf-8")
    monkeypatch.setattr(fast, "DISTILLED", str(tmp_path / "words.vec"))
    monkeypatch.setattr(
        default,
        "lessons",
        lambda *given, whole=default.lessons: whole(*given).take(slice(0, None, 40)),
    )
    large.build(tmp_path / "large", corpus, encoder=str(TINY_ENCODER), epochs=1)
    best.build(
        tmp_path / "best", corpus, encoder=str(TINY_ENCODER), cross_encoder=str(TINY_ENCODER)
    )
    monkeypatch.setitem(default.SHIPPED, "best", tmp_path / "best")
    default.build(tmp_path / "default", TINY_ENCODER, corpus, epochs=1)
    fast.build(tmp_path / "fast", tmp_path / "default", corpus, epochs=1, embeddings="assin")
    for name in ("best", "large", "default", "fast"):
        assert 1 <= assin_sts.score("O gato dorme", "Um gato descansa", model=tmp_path / name) <= 5
        record = json.loads((tmp_path / name / "model.json").read_text())["training"]
        assert record["trained_on"]["topics.csv"] == sha256(DATA / "topics.csv")


@pytest.mark.needs("assin1-br", "assin1-pt", "assin2")
def test_the_entailment_model(tmp_path):
    corpus = entailment.both_corpora()
    corpus = replace(
        corpus,
        splits={name: pairs.take(slice(None, None, 80)) for name, pairs in corpus.splits.items()},
    )
    entailment.build(tmp_path / "model", corpus, encoder=str(TINY_ENCODER), features="direction")
    assert 0 < assin_sts.score("O gato dorme", "Um animal dorme", model=tmp_path / "model") < 1


@pytest.mark.needs("wordnet")
def test_an_opposite_takes_the_form_of_the_word_that_it_replaces():
    train, dev = (
        relation_pairs(["Eles abriram a loja"], split, 40, 0) for split in ("train", "dev")
    )
    swapped = [
        second for part in (train, dev) for _, second in part.take(part.labels == OPPOSITE_SWAPPED)
    ]
    assert "eles fecharam a loja" in swapped
    couples = [
        part.take(np.isin(part.labels, [OPPOSITES, SYNONYMS])).keys() for part in (train, dev)
    ]
    assert len(couples[1]) > 100
    assert not np.isin(*couples).any()


@pytest.mark.needs("minilm")
def test_a_trimmed_vocabulary_keeps_the_teachers_pieces_and_spells_other_words():
    teacher, text = Bert(find_encoder("minilm")), "o contrato foi rescindido"
    kept = kept_pieces(teacher, [text], 20_000)
    known, other = tokenised(trimmed_tokeniser(teacher, kept), [text.upper(), "quilômetro ж"])
    assert kept[known].tolist() == teacher.tokenise([text])[0].windows[0]
    assert 3 not in other  # the unknown piece

"""Sentences here are in none of the default scorer's training files."""

import json
import shutil
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import assin_sts
from assin_sts.corpora.datasets import load_dataset
from assin_sts.embeddings.encoders.files import find_encoder
from assin_sts.evaluation.baselines import BASELINES
from assin_sts.evaluation.metrics import pearson
from assin_sts.models.folder import DEFAULT_SCORER, load_model
from assin_sts.text.normalisation import fold, normalise
from recipes.scorers.everyday import CONTRADICTION, NEAR_COPY, REWORDING, UNRELATED, everyday_pairs
from tests.builders import TINY_ENCODER, pairs_of

# A sentence, a paraphrase, its negation, and the same with another number.
CASES = [
    (
        "A loja vendeu 30 carros",
        "Trinta automóveis foram vendidos pela loja",
        "A loja não vendeu 30 carros",
        "A loja vendeu 45 carros",
    ),
    (
        "O prazo é de 15 dias",
        "Há quinze dias de prazo",
        "O prazo não é de 15 dias",
        "O prazo é de 30 dias",
    ),
    (
        "O miúdo partiu dois copos",
        "O garoto quebrou dois copos",
        "O miúdo não partiu dois copos",
        "O miúdo partiu seis copos",
    ),
    (
        "O desemprego caiu para 7%",
        "A desocupação recuou a 7%",
        "O desemprego não caiu para 7%",
        "O desemprego caiu para 9%",
    ),
]


@pytest.fixture(scope="module")
def score():
    model = load_model()
    return lambda *couples: model.score(pairs_of(*couples))


@pytest.fixture(scope="module")
def another_score():
    """From a model that shares no remembered vectors with the first."""
    model = load_model()
    return lambda *couples: model.score(pairs_of(*couples))


def test_it_is_small_and_holds_no_text():
    assert sum(path.stat().st_size for path in DEFAULT_SCORER.rglob("*")) < 30e6
    model = load_model()
    assert list(model.features.state()) == ["overlap/idf", "familiarity/levels", "changes/hashes"]
    assert model.needs == {"encoder"}


@pytest.mark.parametrize("texts", CASES)
def test_a_paraphrase_beats_a_negation_and_another_number(score, texts):
    same, paraphrase, negated, renumbered = score(*((texts[0], other) for other in texts))
    assert same >= 4.8
    assert paraphrase > max(negated, renumbered) + 0.3


def test_unrelated_texts(score):
    assert score(*((a[0], b[1]) for a in CASES for b in CASES if a is not b)).max() < 2
    assert score(("gato", "imposto")) < 2.5  # a word alone has no context, which blurs its score


def test_questions_on_one_topic_are_not_paraphrases(score):
    questions = [
        "Como renovo o empréstimo de um livro?",
        "Quem pode usar a sala de leitura?",
        "Onde devolvo as revistas?",
    ]
    questions += [
        "Qual o horário da biblioteca?",
        "O que é o catálogo coletivo?",
        "Quanto custa uma fotocópia?",
    ]
    assert score(*combinations(questions, 2)).max() < 3.5


def test_capitals_and_accents_change_nothing(score):
    for a, b, *_ in CASES:
        assert np.ptp(score((a, b), (a.upper(), b), (fold(a), fold(b).title()))) < 0.01


@pytest.mark.needs("assin1-br", "assin1-pt", "minilm")
def test_it_beats_the_untuned_encoder_on_news():
    pairs = load_dataset("assin1").splits["test"].take(slice(None, None, 16))
    untuned = pearson(BASELINES["minilm"].scores(pairs, None), pairs.labels)
    assert pearson(load_model().score(pairs), pairs.labels) > untuned + 0.05


def test_explain_aligns_synonyms(cli):
    why = json.loads(
        cli("explain", "Um homem toca violão", "Alguém está tocando guitarra", "--json").stdout
    )
    assert {("toca", "tocando"), ("violão", "guitarra")} <= {
        (link["word_a"], link["word_b"]) for link in why["aligned"]
    }
    assert why["score"] > 3.5


def test_it_needs_no_download_and_the_large_scorer_says_how_to_go_on(
    cli, bare_machine, monkeypatch
):
    monkeypatch.delenv("ASSIN_STS_SOURCE_MINILM")
    assert float(cli("score", "O voo foi cancelado", "Cancelaram o voo").stdout) > 4
    message = cli("score", "um", "outro", "--model", "large", fails="Cannot get 'minilm'").stderr
    assert all(
        part in message for part in ("model.safetensors", str(bare_machine), "default scorer")
    )


@pytest.mark.parametrize(
    ("text", "synonym", "opposite"),
    [
        ("As vendas {} em maio", ("aumentaram", "cresceram"), "diminuíram"),
        ("A prova foi {}", ("difícil", "complicada"), "fácil"),
    ],
)
def test_an_opposite_is_further_than_a_synonym(score, text, synonym, opposite):
    alike, opposed = score(
        *((text.format(synonym[0]), text.format(word)) for word in (synonym[1], opposite))
    )
    assert alike > opposed + 0.5


def test_opposite_participles_are_no_match(score):
    texts = [
        "O réu foi absolvido pelo tribunal do júri.",
        "O réu foi condenado pelo tribunal do júri.",
    ]
    assert score(tuple(texts)) < 3.5
    assert assin_sts.dedupe(texts).cluster.tolist() == [1, 2]
    assert assin_sts.match(texts[:1], texts[1:]).decision[0] != "match"


def test_a_shared_tone_is_not_a_shared_meaning(score):
    """No training request is about signing in, or about exchanging a product."""
    query = "não consigo entrar na conta"
    alike, complaint = score(
        (query, "Esqueci minha senha"), (query, "Quero trocar um produto com defeito")
    )
    assert alike > complaint


def test_a_model_on_the_small_encoder_keeps_its_own_copy(cli, tmp_path, monkeypatch):
    options = ["--arch", "encoder", "--freeze", "--encoder", "small", "--out", tmp_path / "model"]
    cli("train", "--dataset", "sample", *options)
    before = cli("score", "um gato", "o felino", "--model", tmp_path / "model").stdout
    # As a later release may.
    monkeypatch.setattr("assin_sts.embeddings.encoders.files._SMALL_FOLDER", TINY_ENCODER)
    assert cli("score", "um gato", "o felino", "--model", tmp_path / "model").stdout == before


def test_a_folder_of_the_users_wins_over_the_name_small(tmp_path, monkeypatch):
    shutil.copytree(TINY_ENCODER, tmp_path / "small")
    assert find_encoder("small").name == "small"
    monkeypatch.chdir(tmp_path)
    assert find_encoder("small").name == "folder:small"


def test_made_up_pairs_have_what_their_labels_say():
    pairs = everyday_pairs(load_dataset("sample").splits["train"].texts, 300, 0)
    assert set(pairs.labels) == {UNRELATED, CONTRADICTION, REWORDING, NEAR_COPY}
    for (a, b), label in zip(pairs, pairs.labels, strict=True):
        assert a != b
        assert label in (UNRELATED, REWORDING) or len(set(a.split()) ^ set(b.split())) <= 5


@given(
    couples=st.lists(
        st.tuples(*[st.text(max_size=60).filter(normalise)] * 2), min_size=1, max_size=3
    )
)
def test_any_text_gets_a_score_that_is_its_own(score, another_score, couples):
    together = score(*couples, *(case[:2] for case in CASES))[: len(couples)]
    assert ((together >= 1) & (together <= 5)).all()
    np.testing.assert_allclose(together, [another_score((b, a))[0] for a, b in couples], atol=1e-3)


def test_int8_is_near_full_precision(score, tmp_path):
    shutil.copytree(DEFAULT_SCORER, tmp_path / "copy")
    pairs = load_dataset("sample").splits["test"]
    assert 0 < np.mean(abs(score(*pairs) - load_model(tmp_path / "copy").score(pairs))) < 0.03


def test_int8_vectors_do_not_depend_on_their_batch():
    texts = load_dataset("sample").splits["test"].texts  # many have as many tokens as another
    together, apart = load_model().network, load_model().network
    assert together.vectors(texts) == pytest.approx(
        np.vstack([apart.vectors([text]) for text in texts]), abs=1e-6
    )


@pytest.mark.parametrize("model", ["default", "fast"])
def test_a_unit_is_no_typing_error_and_a_quantity_is_its_value(model):
    def of(a, b):
        return assin_sts.score(a, b, model=model)

    assert of("Aplique 20 ml do produto na folha", "Aplique 20 l do produto na folha") < 3.7
    term = "O contrato dura 36 meses"
    assert of(term, "O contrato dura três anos") > of(term, "O contrato dura 36 dias") + 1
    assert of("Em hipótese alguma assinei esse papel", "Assinei esse papel") < 4

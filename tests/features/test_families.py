"""The classic families, against their libraries or a worked example."""

from difflib import SequenceMatcher

import numpy as np
import pytest
from sacrebleu.metrics import BLEU, CHRF, TER
from scipy.optimize import linprog
from sklearn.feature_extraction.text import TfidfVectorizer

import assin_sts
from assin_sts.corpora.datasets import load_dataset
from assin_sts.embeddings.words.vectors import unit_rows
from assin_sts.features import FeatureGroup, words
from assin_sts.features.groups.strings import longest_common_substring, tiled_words
from assin_sts.features.groups.vectors import movers_distance
from assin_sts.features.registry import BUILT_IN, parse_groups, traits_of
from tests.builders import fitted, pairs_of, values, word2vec_text

PAIRS = load_dataset("sample").splits["train"]


def test_strings():
    for a, b in PAIRS:
        theirs = SequenceMatcher(None, a, b, autojunk=False).find_longest_match().size
        assert longest_common_substring(a, b) == theirs
    assert tiled_words(list("abcxdey"), list("deqabcx")) == 6
    found = values(fitted("strings"), "os gatos comem peixe cru", "o gato come peixe cru")
    assert found["word_2grams"] == pytest.approx(1 / 4)
    assert found["lemma_4grams"] == 1
    assert found["tiles_min"] == pytest.approx(2 / 5)
    assert found["subsequence_max"] == 1


def test_tfidf_equals_scikit_learns_for_words_above_the_floor():
    texts = ["o gato", "o rato", "o gato come", "rato come"] * 2 + ["o gato", "o rato"]
    rows = TfidfVectorizer(analyzer=words).fit(texts).transform(["o gato come", "o rato come rato"])
    found = values(fitted("strings", texts), "o gato come", "o rato come rato")
    assert found["word_tfidf"] == pytest.approx((rows @ rows.T)[0, 1])


@pytest.mark.parametrize(
    ("name", "metric", "share"),
    [
        ("bleu", BLEU(effective_order=True, tokenize="none"), 1),
        ("chrf", CHRF(), 1),
        ("ter", TER(), 0.95),
    ],
)
def test_translation_metrics_equal_sacrebleus(name, metric, share):
    """TER's greedy search may break a tie between alignments in another way."""
    group = fitted("translation")
    ours = group.transform(PAIRS)[:, group.columns.index(f"{name}_min") :][:, :2]
    spelled = [[" ".join(words(text)) for text in pair] for pair in PAIRS]
    theirs = [
        sorted(metric.sentence_score(x, [y]).score for x, y in ((a, b), (b, a))) for a, b in spelled
    ]
    assert np.isclose(100 * ours, theirs).mean() >= share


def test_rouge_meteor_and_a_shift():
    found = values(fitted("translation"), "gatos pretos dormem aqui", "gatos pretos")
    assert (found["rouge_l_min"], found["rouge_l_max"]) == (0.5, 1)
    # Precision 1 and recall 1/2, with two matches in one chunk.
    assert found["meteor_min"] == pytest.approx(0.5 / (0.9 + 0.1 * 0.5) * (1 - 0.5 * 0.5**3))
    assert (
        values(fitted("translation"), "ontem choveu muito aqui", "choveu muito aqui ontem")[
            "ter_max"
        ]
        == 1 / 4
    )


def test_movers_distance_solves_the_transport_problem():
    a, b = np.split(unit_rows(np.random.default_rng(0).normal(size=(8, 5))), [3])
    costs = np.linalg.norm(a[:, None] - b, axis=2)
    sums = np.vstack([np.kron(np.eye(3), np.ones(5)), np.kron(np.ones(3), np.eye(5))])
    best = linprog(costs.ravel(), A_eq=sums, b_eq=[1 / 3] * 3 + [1 / 5] * 5).fun
    assert movers_distance(a, b) == pytest.approx(best)


def test_weighted_means(tmp_path):
    (tmp_path / "v.vec").write_bytes(word2vec_text(["sol", "mar", "lua"], np.eye(3)))
    found = values(fitted("vectors", ["sol"] * 9, tmp_path / "v.vec"), "sol mar", "sol lua")
    rare = 1 + np.log(10 / 4)
    assert found["idf_mean_cosine"] == pytest.approx(1 / (1 + rare**2))
    assert found["sif_cosine"] == pytest.approx(0, abs=1e-6)  # `sol` is the common direction
    assert found["movers_distance"] == pytest.approx(2**0.5 / 2)


@pytest.mark.needs("wordnet")
def test_relations():
    group = fitted("relations")
    assert values(group, "um carro", "um automóvel")["synonym_count"] == 2
    assert values(group, "o gato", "o animal")["hypernym_count"] == 2
    assert values(group, "água quente", "água frio")["antonym_count"] == 1


@pytest.mark.needs("pt_core_news_md")
def test_syntax():
    group, text = fitted("syntax"), "A empresa processou o cliente em Lisboa."
    passive = values(group, text, "O cliente foi processado pela empresa em Lisboa.")
    swapped = values(group, text, "O cliente processou a empresa em Braga.")
    roles = ["subject_dice", "object_dice", "place_dice", "subject_object_swapped"]
    assert [passive[name] for name in roles] == [1, 1, 1, 0]
    assert [swapped[name] for name in roles] == [0, 0, 0, 1]
    assert passive["triple_dice"] > swapped["triple_dice"]


def test_classic_runs_no_transformer_and_all_needs_no_extra():
    classic = parse_groups("classic")
    assert {traits_of(name).needs for name in classic} == {(), ("vectors",)}
    assert set(BUILT_IN) - set(classic) == {"contextual", "direction", "hypernyms"}
    assert "syntax" not in parse_groups("all")


def test_a_plug_in_reads_the_vectors(tmp_path):
    class FirstWords(FeatureGroup):
        name, columns, needs = "first", ("first",), ("vectors",)

        def transform(self, pairs):
            vectors = self.word_vectors([words(text)[0] for text in pairs.texts])
            return np.vecdot(vectors[pairs.a], vectors[pairs.b])

    (tmp_path / "v.vec").write_bytes(word2vec_text(["sol", "mar"], np.array([[3, 4], [0, 2]])))
    features = assin_sts.PairFeatures([FirstWords], embeddings=tmp_path / "v.vec")
    assert features.fit_transform([("Sol forte", "mar calmo")])[0, 0] == pytest.approx(0.8)


@pytest.mark.parametrize(
    ("a", "b", "marked"),
    [
        ("Tome 500 mg após o almoço", "Tome 500 g após o almoço", {"quantity", "one_term"}),
        ("Garantia de 24 meses", "Garantia de dois anos", {"quantity_rewritten", "small_words"}),
        ("Garrafa de 1,5 L", "Garrafa de 15 L", {"quantity", "one_term"}),
        ("Comprei uma bolsa nova", "Comprei uma bola nova", {"one_term"}),
        ("Marquei uma consulta ontem", "Marquei uma consutla ontem", {"typo"}),
    ],
)
def test_changes(a, b, marked):
    found = values(fitted("changes"), a, b)
    assert {name.removeprefix("change_") for name, value in found.items() if value} == marked


@pytest.mark.parametrize(
    ("text", "negates"),
    [
        ("Em hipótese alguma paguei a taxa", True),
        ("Deixei de pagar a taxa", True),
        ("Recusou-se a pagar a taxa", True),
        ("Não deixei de pagar a taxa", False),
        ("Em algum momento paguei a taxa", False),
    ],
)
def test_denial(text, negates):
    found = fitted("denial").transform(pairs_of((text, "Paguei a taxa")))
    assert found[0, 0] == negates

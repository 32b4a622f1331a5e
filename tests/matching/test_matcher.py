"""The shipped matcher, through `match` and `dedupe`."""

import random

import numpy as np
import pandas as pd
import pytest

import assin_sts
from assin_sts.data import FOLDER
from assin_sts.matching.clusters import Agglomeration, Edges
from assin_sts.matching.decisions import one_to_one
from assin_sts.matching.rebuild.generated import generated_table
from assin_sts.matching.texts import pair_features, rating, search
from assin_sts.matching.texts.network import ListNetwork, probabilities
from assin_sts.training.listwise import Lists, fit_network
from benchmarks.texts import write

PAYMENTS, REGISTRY = (FOLDER / f"{name}.csv" for name in ("payments", "registry"))
SAME = [
    ("DISTRIB DE ALIM PRIMAVERA", "Distribuidora de Alimentos Primavera Ltda"),
    ("Thiago R. Vasconcellos", "Tiago Ribeiro Vasconcelos"),
    ("OticaBelaVista", "Ótica Bela Vista"),
    ("Av. Dom Pedro II, 45", "Avenida Dom Pedro Segundo 45"),
    ("REFRIG GUARANA 2000ML", "Refrigerante guaraná 2 L"),
]
DIFFERENT = [
    ("Bermuda jeans M", "Bermuda jeans GG"),
    ("Edifício Aurora Torre A", "Edifício Aurora Torre B"),
    ("Iogurte c/ açúcar 170g", "Iogurte s/ açúcar 170g"),
    ("Gelatina sabor uva", "Gelatina sabor limão"),
    ("Carlos Meireles", "Carlos Meireles Neto"),
    ("Escola Pio XI", "Escola Pio XII"),
    ("Quadra 7 Lote 21", "Quadra 21 Lote 7"),
    ("Frete de Natal para Belém", "Frete de Belém para Natal"),
]


def partners(found):
    matches = found[found.decision == "match"]
    return dict(zip(matches.left_row, matches.right_row, strict=True))


@pytest.fixture(scope="module")
def firms():
    tables = (generated_table(random.Random(seed), "firms", 150) for seed in range(50))
    found = next(one for one in tables if one.right and len(one.fields[0]) == 1)
    return [list(dict.fromkeys(cells[0] for cells, _ in side)) for side in (found.left, found.right)]


def test_the_sample_with_no_options_and_no_download(cli, bare_machine, tmp_path):
    said = cli("match", PAYMENTS, REGISTRY, "--out", tmp_path / "out.parquet").stderr
    found = pd.read_parquet(tmp_path / "out.parquet")
    assert partners(found) == {1: 1, 2: 2, 3: 3, 5: 6, 6: 7, 7: 4, 8: 9, 9: 10, 10: 11, 12: 14}
    assert "valor with valor as amounts" in said
    assert "data with vencimento as dates" in said
    assert list(found)[-2:] == ["probability", "reason"]
    assert found.reason.str.len().min() > 10
    assert found.dropna(subset="score").sort_values("probability").score.is_monotonic_increasing
    assert (found.groupby("left_row").probability.sum() <= 1.001).all()


def test_abbreviated_and_respelled_names_come_first():
    found = assin_sts.match(*zip(*SAME, strict=True), top=1)
    assert list(found.right_row) == list(found.left_row)
    assert "none" not in set(found.decision)
    assert "distrib = distribuidora" in found.reason[0]


@pytest.mark.parametrize(("first", "second"), DIFFERENT)
def test_one_word_keeps_two_rows_apart(first, second):
    assert not partners(assin_sts.match([first], [second]))
    assert partners(assin_sts.match([first], [second, first.upper()])) == {1: 2}
    assert assin_sts.dedupe([first, second]).cluster.nunique() == 2


def test_amounts_and_dates_choose_among_one_payers_rows():
    left = pd.DataFrame({"nome": ["Loja Sul"] * 3, "valor": ["-81,20", "410,75", ""], "dia": ["", "", "11/05/2025"]})
    right = pd.DataFrame(
        {"nome": ["Loja Sul"] * 3, "total": [412.0, 81.2, 55.3], "data": ["2025-01-10", "2025-03-10", "2025-05-10"]}
    )
    rules = ["nome=nome", "valor=total:amount:1%", "dia=data:date:3d"]
    assert partners(assin_sts.match(left, right, compare=rules)) == {1: 2, 2: 1, 3: 3}
    assert 2 not in partners(assin_sts.match(left, right, compare=["nome", "valor=total:amount:0,50"]))


def test_a_document_tells_namesakes_apart():
    rows = pd.DataFrame({"nome": ["Ana Lima"] * 3, "cpf": ["012.345.678-90", "529.982.247-25", "1234567890"]})
    first, second, third = assin_sts.dedupe(rows).cluster
    assert first == third != second


def test_the_order_of_rows_has_no_effect(firms):
    def results(left, right):
        found, grouped = assin_sts.match(left, right), assin_sts.dedupe(left + right)
        clusters = {frozenset(group.text) for _, group in grouped.groupby("cluster")}
        return set(zip(found.text_a, found.text_b, found.probability, found.decision, strict=True)), clusters

    assert results(*firms) == results(*(random.Random(0).sample(side, len(side)) for side in firms))


def test_a_higher_precision_gives_fewer_matches(firms):
    loose, strict = (assin_sts.match(*firms, min_precision=p).query("decision == 'match'") for p in (0.8, 0.995))
    assert len(loose) > len(strict) > 0
    assert strict.probability.mean() >= 0.995


def test_the_approximate_search_and_dask_find_the_same(cli, cluster, firms, tmp_path, monkeypatch):
    exact = partners(assin_sts.match(*firms))
    for module, name, value in ((search, "LARGE", 10), (rating, "_SAMPLE", 500), (pair_features, "_CHUNK", 500)):
        monkeypatch.setattr(module, name, value)
    assert len(partners(assin_sts.match(*firms)).items() & exact.items()) > 0.9 * len(exact)
    command = ["match", *(write(tmp_path / f"{n}.csv", ["nome"], zip(side)) for n, side in enumerate(firms))]
    assert cli(*command, "--scheduler", cluster.scheduler_address).stdout == cli(*command).stdout


@pytest.mark.needs("minilm")
def test_questions_match_by_their_meaning():
    right = ["Qual é o horário de funcionamento?", "Como posso trocar a minha senha?", "Quanto custa a entrega?"]
    left = ["A que horas vocês abrem?", "Qual é o preço do frete?"]
    assert list(assin_sts.match(left, right, top=1).right_row) == [1, 3]


def test_one_to_one_equals_a_sum_over_all_assignments():
    # Two left rows want one right row, at odds of 9 and 1. The assignments weigh 1 (no pair), 9 and 1.
    np.testing.assert_allclose(one_to_one(np.array([0, 1]), np.array([0, 0]), np.array([0.9, 0.5])), [9 / 11, 1 / 11])
    left = ["Padaria Sol Nascente", "Padaria Sol Nascente Ltda ME"]
    assert partners(assin_sts.match(left, left[:1], one_to_one=True)) == {1: 1}


def test_clusters_do_not_chain():
    edges = Edges(np.array([0, 1, 0]), np.array([1, 2, 2]), np.array([0.9, 0.8, 0.0]), np.zeros(3, dtype=bool))
    clusters = Agglomeration(3, edges)
    clusters.merge(0.5, set())
    assert clusters.root(0) == clusters.root(1) != clusters.root(2)


def test_a_large_cluster_and_its_merged_row():
    rows = pd.DataFrame({"nome": ["PADARIA SAO JOSE"] * 3000 + ["Padaria São José", "Bar Azul"], "obs": ""})
    rows.loc[7, "obs"] = "-"
    rows.loc[9, "obs"] = "matriz"
    merged = assin_sts.dedupe(rows, columns="nome", merged=True)
    assert merged[["nome", "obs", "rows"]].values.tolist() == [
        ["Padaria São José", "matriz", 3001],
        ["Bar Azul", "", 1],
    ]


def test_numpy_runs_the_network_that_tensorflow_trained():
    """The partner is the candidate with the greatest first feature, if that is positive."""
    features, lists = np.random.default_rng(0).normal(size=(3000, 3)).astype(np.float32), np.arange(3000) // 3
    is_partner = (features[:, 0] == features[:, 0].reshape(-1, 3).max(axis=1)[lists]) & (features[:, 0] > 0)
    examples = Lists(features, is_partner, np.arange(0, 3001, 3), np.full(1000, 1e-3), np.ones(1000, dtype=bool))
    chance = probabilities(ListNetwork(fit_network(examples, 300, 0)).rate(features, lists).partner, lists)
    assert np.mean((chance > 0.5) == is_partner) > 0.93


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--compare", "valor=valor:money"], "The kinds are"),
        (["--compare", "valor=valor:amount:5d"], "not a tolerance"),
        (["--compare", "valor=total"], "no column 'total'"),
        (["--min-precision", 0.9, "--match-at", 4], "Give one of them"),
    ],
)
def test_bad_options(cli, options, message):
    cli("match", PAYMENTS, REGISTRY, *options, fails=message)

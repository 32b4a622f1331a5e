"""Examples teach the matcher, and answers measure it."""

import json
import random

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.metrics.cluster import pair_confusion_matrix

import assin_sts
from assin_sts.matching.labels.queue import review_queue
from assin_sts.runtime.notices import collected
from assin_sts.workflows.match import MatchOptions, match
from benchmarks.generated import customer_lists, month
from benchmarks.generated_tables import examples_of, measured
from recipes.matcher.things import invented_word
from tests.matching.test_matcher import partners

GOODS = {
    "Limpeza": "detergente sabão desinfetante esponja alvejante",
    "Bebidas": "refrigerante suco cerveja vinho energético",
    "Padaria": "pão bolo torrada broa sonho",
    "Açougue": "picanha linguiça frango costela bisteca",
}
DEPARTMENTS = pd.DataFrame({"codigo": ["L", "B", "P", "A"], "setor": list(GOODS)})


def products(seed, size):
    draw = random.Random(seed)
    rows = [
        (f"{draw.choice(GOODS[name].split())} {invented_word(draw)} {draw.randrange(900)}", name[0])
        for name in draw.choices(list(GOODS), k=size)
    ]
    return pd.DataFrame(rows, columns=["descricao", "codigo"])


def test_a_row_finds_an_entry_that_shares_no_word_with_it(tmp_path):
    new = products(1, 80)
    found = assin_sts.match(
        new[["descricao"]], DEPARTMENTS, examples=products(0, 400), truth=new, job=tmp_path
    )
    assert found.attrs["f1"] > 0.95
    assert "resembles earlier rows" in found.reason[0]
    assert set(found.reviewed) == {""}
    assert partners(assin_sts.match(new[["descricao"]], DEPARTMENTS, job=tmp_path)) == partners(
        found
    )
    assert not partners(
        assin_sts.match(
            ["pneu aro 14"],
            DEPARTMENTS,
            examples=products(0, 400).rename(columns={"descricao": "text"}),
        )
    )
    # The truth teaches nothing.
    assert not partners(assin_sts.match(new[["descricao"]], DEPARTMENTS, truth=new))


def test_answers_that_cannot_be_used_are_counted_and_shown():
    answers = pd.DataFrame(
        [["broa", "P"], ["suco", "Z"], ["vinho", "B"], ["vinho", ""], ["Padaria", ""]],
        columns=["text", "codigo"],
    )
    with collected() as notices:
        found = assin_sts.match(["BROA", "vinho", "Padaria"], DEPARTMENTS, examples=answers)
    said = " ".join(map(str, notices))
    assert partners(found) == {1: 3}
    assert "1 answer names no row of the right table, and cannot be used: row 2 (suco | Z)" in said
    assert "2 answers contradict another" in said
    with pytest.raises(assin_sts.AssinError, match="needs a column of the left table"):
        assin_sts.match(["broa"], DEPARTMENTS, examples=answers[["codigo"]])


def test_the_report_equals_a_count_by_hand(tmp_path):
    tables = customer_lists(2, 120)
    left, right = (
        pd.DataFrame(table.rows, columns=table.header).rename_axis("id").reset_index()
        for table in tables[:2]
    )
    left.loc[0, "cliente"] = "<script>alert(1)</script> " + left.cliente[0]
    known = dict(tables.links) | {0: 5, 1: 6}  # two wrong answers, so that there are errors to show
    truth = pd.DataFrame(
        {"left_id": left.id, "right_id": [str(known.get(row, "")) for row in left.id]}
    )
    found = partners(assin_sts.match(left, right, truth=truth, report=tmp_path / "report.json"))
    report, right_ones = (
        json.loads((tmp_path / "report.json").read_text()),
        sum(known.get(i - 1) == j - 1 for i, j in found.items()),
    )
    assert (report["precision"], report["recall"]) == pytest.approx(
        (right_ones / len(found), right_ones / len(known))
    )
    assert report["recall_interval"] == pytest.approx(
        binomtest(right_ones, len(known)).proportion_ci(method="wilson"), abs=1e-4
    )
    assert any(
        one["name"] == "text" and one["in_matches"] > one["in_others"]
        for one in report["contributions"]
    )
    assin_sts.match(left, right, truth=truth, report=tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "<script>" not in page
    assert f"{report['recall']:.1%}" in page
    assin_sts.match(left, right, report=tmp_path / "report.json")
    assert "precision" not in json.loads((tmp_path / "report.json").read_text())
    for target in (0.9, 0.995):
        assert (
            assin_sts.match(left, right, truth=truth, min_precision=target).attrs["precision"] or 1
        ) >= target


def test_dedupe_learns_from_entities_and_is_measured_over_pairs():
    rows = [
        "Telefonia Alfa",
        "ALFATEL",
        "Telefonia Alfa S.A.",
        "Posto Rei",
        "Posto Rei Ltda",
        "Posto do Rei",
    ]
    truth = pd.DataFrame({"text": rows, "entity": [1, 1, 1, 2, 2, 3]})
    found = assin_sts.dedupe(rows, truth=truth)
    (_, wrong), (missed, right) = pair_confusion_matrix(truth.entity, found.cluster)
    assert (found.attrs["precision"], found.attrs["recall"]) == pytest.approx(
        (right / (right + wrong), right / (right + missed))
    )
    earlier = pd.DataFrame(
        {
            "text": ["Telefonia Alfa Ltda", "Alfatel", "Posto Rei", "Posto do Rei"],
            "entity": list("aabc"),
        }
    )
    cluster = list(assin_sts.dedupe(rows, examples=earlier).cluster)
    assert cluster[0] == cluster[1] == cluster[2]
    assert cluster[3] != cluster[5]
    assert set(cluster) == {1, 2, 3}


def test_last_months_labels_do_not_hurt(tmp_path):
    march, april = month(3, "signed", 80), month(3, "signed", 80, number=4)
    match(march.left, march.right, MatchOptions(examples=[examples_of(march)], job=tmp_path))
    assert measured(april, job=tmp_path)["f1"] >= measured(april)["f1"]


def test_the_queue_asks_about_confident_rows_too():
    links = match(*customer_lists(4, 300)[:2], MatchOptions()).outcome.links
    asked = links.probability[queue := review_queue(links)][:40]
    assert len(set(links.left[queue])) == len(queue)
    assert asked.max() > 0.97 and asked.min() < 0.01
    assert len(np.unique((asked * 10).astype(int))) > 4

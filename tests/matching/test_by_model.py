import csv
import json
import random
import subprocess
import sys

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from assin_sts.embeddings.sources import open_provider
from assin_sts.models.coverage import coverages, weighted_pairs
from assin_sts.text.nearest import nearest_by_spelling, nearest_dense, spelling_rows
from tests.builders import TINY_ENCODER


@pytest.fixture
def run(run):
    """With the default scorer, unless the options name another model."""
    return lambda *tables, options=(): run(*tables, options=["--model", "default", *options])


def verdicts(rows):
    return [
        (row["left_row"], row["right_row"], row["decision"])
        for row in rows
        if row["decision"] != "none"
    ]


def test_units_numbers_and_negation_decide(run):
    left = [
        "nome",
        "Água 1,5L",
        "Loja 12",
        "Quero cancelar o plano",
        "Padaria São João",
        "...",
        "Posso pagar com cartão?",
    ]
    right = [
        "nome",
        "Água 15L",
        "Agua 1500 ml",
        "Loja 21",
        "Não quero cancelar o plano",
        "PADAIRA SAO JOAO",
        "...",
    ]
    rows = run("match", left, right)
    assert [verdict[:2] for verdict in verdicts(rows) if verdict[2] == "match"] == [
        ("1", "2"),
        ("4", "5"),
    ]
    assert [row["rank"] for row in rows if row["left_row"] == "1"] == ["1", "2", "3"]
    assert [(row["right_row"], row["left_nome"]) for row in rows if row["left_row"] == "5"] == [
        ("", "...")
    ]
    assert {row["reviewed"] for row in rows} == {""}
    lowered = run("match", left[:4], right, options=["--match-at", 2, "--top", 1])
    assert {("2", "3", "match"), ("3", "4", "match")}.isdisjoint(verdicts(lowered))


def test_candidates_come_from_meaning_and_from_spelling(run):
    filler = [
        f"{thing} {colour}"
        for thing in "mesa porta caixa bolsa lata tinta".split()
        for colour in "azul verde rosa preta cinza".split()
    ]
    rows = run(
        "match",
        ["x", "cachorro doente", "zxq-4471b"],
        ["x", *filler, "cão enfermo", "ZXQ4471B"],
        options=["--top", 1],
    )
    assert [row["right_x"] for row in rows] == ["cão enfermo", "ZXQ4471B"]


def test_a_word_that_is_rare_in_the_right_table_counts_most():
    encoder = open_provider(None).encoder
    couples = [("casa azul", right) for right in ("casa azul", "carro azul", "casa grande")]
    houses, blue_things = ["casa grande", "casa nova", "casa"], ["carro azul", "mar azul", "azul"]
    # The tokens are the opening mark, casa, azul and the closing mark; three texts have all but
    # azul.
    rarity = np.log([4 / 3.5, 4 / 3.5, 4 / 0.5, 4 / 3.5])
    assert weighted_pairs(encoder, couples, houses)[0][2] == pytest.approx(rarity / rarity.sum())
    itself, blue_car, big_house = coverages(encoder, weighted_pairs(encoder, couples, houses))
    assert itself == pytest.approx(1, abs=1e-5)
    assert blue_car > big_house
    _, blue_car, big_house = coverages(encoder, weighted_pairs(encoder, couples, blue_things))
    assert blue_car < big_house


def test_a_tie_goes_to_review(run, trained):
    rows = run(
        "match",
        ["x", "Loja Sul"],
        ["x", "Loja Sul", "mel", "Loja Sul"],
        options=["--model", trained("frozen")],
    )
    assert verdicts(rows)[:2] == [("1", "1", "review"), ("1", "3", "review")]


def test_one_to_one(run):
    left, right = (
        ["x", "Padaria São João Ltda", "Padaria São João", "Mel", "Mel"],
        ["x", "Padaria São João", "mel"],
    )
    assert [row for _, row, _ in verdicts(run("match", left, right))] == ["1", "1", "2", "2"]
    expected = [("2", "1", "match"), ("3", "2", "review"), ("4", "2", "review")]
    assert verdicts(run("match", left, right, options=["--one-to-one"])) == expected
    copies = run(
        "match", ["x", "Mel", "Mel"], ["x", "Mel", "Mel"], options=["--one-to-one", "--top", 1]
    )
    assert [verdict[2] for verdict in verdicts(copies)] == ["review", "review"]


def test_a_model_takes_other_columns_and_examples(run, tmp_path):
    left = ["nome,valor", "Padaria São João,120.50", "PSJ Alimentos,10.00"]
    right = ["nome,valor", "Padaria São João,300.00", "Padaria São João,120.50", "Bar Azul,10.00"]
    rows = run("match", left, right, options=["--compare", "nome", "--compare", "valor:amount"])
    assert verdicts(rows)[0] == ("1", "2", "match")
    assert "'valor' is equal" in rows[0]["reason"]
    (tmp_path / "past.csv").write_text("nome,right_nome\nPSJ Alimentos,Bar Azul\n")
    rows = run(
        "match",
        ["nome", "PSJ ALIMENTOS LTDA"],
        right,
        options=["--examples", tmp_path / "past.csv"],
    )
    assert rows[0]["right_row"] == "3" and rows[0]["decision"] != "none"


def test_equal_columns_boilerplate_and_clashing_names(run, trained):
    left = [
        "nome;valor;score;cnpj",
        "Sol LTDA.;R$ 1.500,00;a;00.000.000/0001-91",
        "Sol;;b;191",
        "Sol;15,00;c;191",
    ]
    right = ["nome,amount,Score,doc", "Sol S/A,150.00,d,191", "Sol S/A,1500,e,191", "Sol,,f,191"]
    options = [
        "--left-columns",
        "nome",
        "--right-columns",
        "NOME",
        "--ignore-words",
        "ltda,sa",
        "--model",
        trained("basic"),
    ]
    rows = run(
        "match",
        left,
        right,
        options=[*options, "--require-equal", "valor=amount", "--require-equal", "cnpj=doc"],
    )
    assert [row["right_row"] for row in rows] == ["2", "", ""]
    assert rows[0] == {
        **{
            "left_row": "1",
            "right_row": "2",
            "rank": "1",
            "score": "5",
            "decision": "match",
            "reviewed": "",
        },
        **{
            "text_a": "Sol",
            "text_b": "Sol",
            "left_nome": "Sol LTDA.",
            "valor": "R$ 1.500,00",
            "left_score": "a",
        },
        **{
            "cnpj": "00.000.000/0001-91",
            "right_nome": "Sol S/A",
            "amount": "1500",
            "right_Score": "e",
            "doc": "191",
        },
        **{"probability": "0,9999", "reason": rows[0]["reason"]},
    }


def test_nearest_equals_a_full_sort():
    queries, items = np.random.default_rng(0).normal(size=(2, 50, 6))
    assert (
        nearest_dense(queries, items, 4).tolist() == np.argsort(-queries @ items.T)[:, :4].tolist()
    )
    assert nearest_by_spelling(["FEIJAO"], ["arroz", "feijoada", "feijão"], 5) == [[2, 1]]


def test_dedupe_does_not_depend_on_order(run):
    texts = [
        "Suco de uva",
        "Suco de maçã",
        "Suco de uva e maçã",
        "SUCO DE UVA",
        "Suco uva",
        "Água 1,5L",
        "Agua 1500 ml",
    ]
    lines = [f"{i};{text}" for i, text in enumerate([*texts, "Água 15L", "", "", "--", "--"])]

    def clusters(order, *options):
        rows = run("dedupe", ["id;nome", *order], options=options)
        assert [f"{row['id']};{row['nome']}" for row in rows] == order
        return {
            frozenset(int(other["id"]) for other in rows if other["cluster"] == row["cluster"])
            for row in rows
        }

    assert clusters(lines) == set(
        map(frozenset, [{0, 3, 4}, {1}, {2}, {5, 6}, {7}, {8}, {9}, {10}, {11}])
    )
    loose = clusters(lines, "--match-at", 3.6)
    assert {2} not in loose
    assert clusters(random.Random(0).sample(lines, len(lines)), "--match-at", 3.6) == loose


def test_reviewed_rows_train_a_model_that_matches(cli, run, trained, tmp_path):
    names = [
        f"{a} {b}"
        for a in "Alfa Beta Gama Delta Sigma Kapa".split()
        for b in "Norte Sul Leste Oeste Mar".split()
    ]
    tables = (
        ["nome,label,split", *(f"{n},9,x" for n in names)],
        ["nome", *(f"Loja {n}" for n in names)],
    )
    rows = run("match", *tables, options=["--model", trained("bilstm"), "--top", 30])
    for row in rows:
        if row["left_row"] == row["right_row"] or int(row["rank"]) < 4:
            row["reviewed"] = "sim" if row["left_row"] == row["right_row"] else "0"
    with (tmp_path / "reviewed.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    model, dataset = tmp_path / "model", ["--dataset", tmp_path / "reviewed.csv"]
    cli("train", "--mode", "threshold", "--encoder", TINY_ENCODER, *dataset, "--out", model)
    report = json.loads(
        cli("evaluate", "--model", model, *dataset, "--split", "all", "--json").stdout
    )
    assert report["pairs"] == sum(bool(row["reviewed"]) for row in rows) < len(rows)
    matched = [
        row
        for row in run("match", *tables, options=["--model", model])
        if row["decision"] == "match"
    ]
    assert len(matched) > 25
    assert all(row["left_row"] == row["right_row"] for row in matched)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--left-columns", "y"], "no column 'y'"),
        (["--match-at", 9], "from 1 to 5"),
        (["--out", "r.csv"], "also an input"),
    ],
)
def test_match_refuses(cli, trained, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    for name in ("l.csv", "r.csv"):
        (tmp_path / name).write_text("x\nmel\n")
    cli("match", "l.csv", "r.csv", "--model", trained("basic"), *options, fails=message)


def test_spelling_rows_equal_scikit_learns():
    texts = ["pão de queijo", "pão pão doce", "é", "queijo minas"]
    theirs = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4), sublinear_tf=True).fit(texts)
    ours, expected = spelling_rows(texts)[0], theirs.transform(texts)
    np.testing.assert_allclose(
        (ours @ ours.T).toarray(), (expected @ expected.T).toarray(), atol=1e-6
    )


def test_matching_loads_one_copy_of_openmp(tmp_path):
    (tmp_path / "t.csv").write_text("nome\n" + "".join(f"loja {i}\n" for i in range(30)))
    for model in ([], ["--model", "default"]):
        command = [
            sys.executable,
            "-X",
            "importtime",
            "-m",
            "assin_sts",
            "match",
            *[tmp_path / "t.csv"] * 2,
            *model,
        ]
        lines = subprocess.run(
            command, capture_output=True, text=True, check=True
        ).stderr.splitlines()
        modules = {line.split("|")[-1].strip() for line in lines}
        assert modules & {"sparse_dot_topn", "sklearn", "faiss", "tensorflow"} == {
            "sparse_dot_topn"
        }

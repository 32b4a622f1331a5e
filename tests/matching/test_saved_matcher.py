"""A fitted matcher answers a row in the same way alone, in a batch, after saving, and over HTTP."""

import datetime
import json
import shutil

import pandas as pd
import pytest
import requests

import assin_sts
from benchmarks.generated import customer_lists, month
from tests.builders import FIXTURES, running_service
from tests.matching.test_matcher import PAYMENTS, REGISTRY, partners

ANSWER = ["right_row", "decision", "probability", "reason"]


def frames(tables):
    return [pd.DataFrame(table.rows, columns=table.header) for table in tables[:2]]


@pytest.mark.parametrize(
    "tables", [customer_lists(1, 90), month(1, "D/C", 60)], ids=["customers", "statement"]
)
@pytest.mark.parametrize("options", [{}, {"min_precision": 0.99}, {"examples": True}], ids=str)
def test_a_row_gets_one_answer(tables, options, tmp_path):
    left, right = frames(tables)
    if "examples" in options:
        known = sorted(tables.links)[::2]
        sides = [
            frame.iloc[[pair[n] for pair in known]].reset_index(drop=True)
            for n, frame in enumerate((left, right))
        ]
        options = {"examples": sides[0].add_prefix("left_").join(sides[1].add_prefix("right_"))}
    matcher = assin_sts.Matcher(right, **options).fit(left)
    whole = matcher.match(left)
    pd.testing.assert_frame_equal(whole, assin_sts.match(left, right, **options))
    matcher.save(tmp_path / "saved")
    loaded = assin_sts.Matcher.load(tmp_path / "saved")
    pd.testing.assert_frame_equal(loaded.match(left), whole)
    for row in range(1, len(left), 9):
        alone = loaded.match(left.iloc[[row], ::-1])  # its columns are found by their names
        assert (
            alone[ANSWER].values.tolist()
            == whole[whole.left_row == row + 1][ANSWER].values.tolist()
        )


def test_a_row_with_no_text_matches_by_its_amount_alone_as_in_a_batch():
    names = [
        f"{kind} {name}"
        for kind in ("Padaria", "Mercado", "Oficina")
        for name in "Sol Lua Norte Azul Real".split()
    ]
    right = pd.DataFrame({"nome": names, "valor": [f"{100 + 7 * n},00" for n in range(len(names))]})
    left = right.assign(nome=right.nome.str.upper() + " LTDA")
    matcher = assin_sts.Matcher(right).fit(
        left, examples=left.add_prefix("left_").assign(right_nome=names)
    )
    batch = pd.DataFrame({"nome": ["", "BAR DO PORTO"], "valor": ["107,00", "1,00"]})
    alone, both = matcher.match(batch[:1]), matcher.match(batch)
    assert alone.right_row[0] == 2
    assert alone[ANSWER].values.tolist() == both[both.left_row == 1][ANSWER].values.tolist()


def test_the_command_line_and_the_service(cli, tmp_path):
    saved = tmp_path / "saved"
    first = cli("match", PAYMENTS, REGISTRY, "--top", 2, "--save", saved).stdout
    cli("match", PAYMENTS, REGISTRY, "--top", 2, "--save", saved)
    assert cli("match", PAYMENTS, "--matcher", saved).stdout == first
    assert {path.suffix for path in saved.iterdir()} == {".json", ".safetensors"}
    cli("match", PAYMENTS, fails="Give RIGHT")
    cli(
        "match",
        PAYMENTS,
        "--matcher",
        saved,
        "--ignore-words",
        "pix",
        fails="remove --ignore-words",
    )
    cli(
        "match",
        REGISTRY,
        "--matcher",
        saved,
        fails="lacks columns that the matcher was fitted with: data, historico",
    )
    cli(
        "match",
        PAYMENTS,
        REGISTRY,
        "--save",
        tmp_path,
        fails="something other than a saved matcher",
    )
    row = {"historico": "PIX CLIN VET SAO LAZARO", "valor": "410,00", "data": "06/03/2026"}
    with running_service("--matcher", saved, "--model", "fast") as address:
        rows = requests.post(f"{address}/match", json={"left": [row]}).json()["rows"]
    assert (len(rows), rows[0]["cliente"], rows[0]["decision"]) == (
        2,
        "Clínica Veterinária São Lázaro",
        "match",
    )


def test_numbers_and_dates_keep_their_types(tmp_path):
    right = pd.DataFrame(
        {
            "nome": ["Bar Azul", "Loja Sul"],
            "limite": [10.5, None],
            "desde": [datetime.date(2020, 1, 2)] * 2,
        }
    )
    assin_sts.match(["BAR AZUL"], right, save=tmp_path / "saved")
    found = assin_sts.Matcher.load(tmp_path / "saved").match(["bar azul"]).iloc[0]
    assert (found.limite, found.desde) == (10.5, datetime.date(2020, 1, 2))


def test_a_folder_of_version_1_is_fitted_again_with_its_options_and_labels(cli, tmp_path):
    (left := tmp_path / "new.csv").write_text("pagador\nCOAPLAN\nOFICINA BETO\n")
    run = cli(
        "match", left, "--matcher", FIXTURES / "matchers" / "v1", "--out", tmp_path / "out.parquet"
    )
    found = pd.read_parquet(tmp_path / "out.parquet")
    assert "fitted again" in run.stderr
    assert (partners(found), found["rank"].max()) == ({1: 1, 2: 3}, 2)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("right.json", "{}", "right.json is missing or damaged"),
        ("matcher.json", "[", "matcher.json is missing or damaged"),
        ("matcher.json", json.dumps({"format_version": 99}), "from a later release"),
    ],
)
def test_a_damaged_folder(cli, tmp_path, name, content, message):
    (shutil.copytree(FIXTURES / "matchers" / "v1", tmp_path / "saved") / name).write_text(content)
    cli("match", PAYMENTS, "--matcher", tmp_path / "saved", fails=message)


def test_a_matcher_must_be_fitted():
    with pytest.raises(assin_sts.AssinError, match="not fitted"):
        assin_sts.Matcher(["Bar Azul"]).match(["Bar"])

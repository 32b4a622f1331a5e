"""What a release offers keeps working. tests/fixtures/surface.json loses an entry only with a step
in the changelog.
"""

import csv
import dataclasses
import json
import pickle

import pandas as pd
import pytest
import requests

import assin_sts
from tests.builders import FIXTURES, running_service
from tests.released.surface import commands, routes, signatures

RELEASED = json.loads((FIXTURES / "surface.json").read_text(encoding="utf-8"))
GRADED, THRESHOLD = FIXTURES / "models" / "v1-fast", FIXTURES / "models" / "v1-threshold"
PAIR = {"text_a": "A loja vendeu 30 carros", "text_b": "A loja vendeu 45 carros"}
VERDICT = ["distance", "similar", "accuracy", "probability"]
EXPLANATION = [
    "score",
    "scale",
    "baseline",
    "shares",
    "aligned",
    "unaligned",
    "differences",
    "unknown_words",
]
MATCH = ["left_row", "right_row", "rank", "score", "decision", "reviewed", "text_a", "text_b"]


@pytest.mark.parametrize("command", RELEASED["commands"])
def test_a_command_keeps_its_options(command):
    current = commands()[command]
    for flag, released in RELEASED["commands"][command].items():
        now = current.pop(flag)
        assert (now["values"], now["default"]) == (released["values"], released["default"]), flag
        assert now["required"] <= released["required"], flag
        assert now["repeatable"] >= released["repeatable"], flag
        assert set(now["choices"]) >= set(released["choices"]), flag
    assert not any(new["required"] for new in current.values())


@pytest.mark.parametrize("name", RELEASED["signatures"])
def test_a_function_keeps_its_parameters(name):
    released, current = RELEASED["signatures"][name], signatures()[name]
    positional = [parameter for parameter in released if "POSITIONAL" in parameter[1]]
    assert current[: len(positional)] == positional
    assert all(parameter in current for parameter in released)
    assert not any("_empty" in parameter[2] for parameter in current if parameter not in released)


@pytest.mark.parametrize("route", RELEASED["routes"])
def test_a_route_keeps_the_keys_of_its_body(route):
    released, current = RELEASED["routes"][route], routes()[route]
    assert released.keys() <= current.keys()
    assert all(released.get(key) for key, is_required in current.items() if is_required)


def test_the_columns_and_sheets_of_the_second_release(cli, tmp_path):
    rows = ["Padaria Sol", "PADARIA SOL", "Bar Azul"]
    assert list(assin_sts.match(rows, rows))[:12] == [
        *MATCH,
        "left_text",
        "right_text",
        "probability",
        "reason",
    ]
    added = [
        "cluster",
        "probability",
        "reason",
        "decision",
        "own_row",
        "nearest_row",
        "nearest_text",
        "reviewed",
    ]
    assert list(assin_sts.dedupe(rows))[:9] == ["text", *added]
    assert list(assin_sts.dedupe(rows, merged=True))[:3] == ["text", "cluster", "rows"]
    stored = FIXTURES / "jobs" / "second"
    cli("match", stored / "payments.csv", stored / "bills.csv", "--out", tmp_path / "out.xlsx")
    sheets = ["Sheet", "Final", "Left without partner", "Right without partner", "Summary"]
    assert pd.ExcelFile(tmp_path / "out.xlsx", engine="openpyxl").sheet_names[:5] == sheets
    assert assin_sts.load("fast").encode(rows).shape[0] == 3


def test_the_scorer_the_explanation_and_the_error():
    scorer = assin_sts.load(GRADED)
    assert (scorer.folder, scorer.mode, scorer.scale) == (GRADED.resolve(), "regression", (1, 5))
    assert list(dataclasses.asdict(assin_sts.explain(*PAIR.values(), model=scorer))) == EXPLANATION
    error = pickle.loads(pickle.dumps(assin_sts.AssinError("A plug-in's own {sentence}.")))
    assert (str(error), error.args) == (
        "A plug-in's own {sentence}.",
        ("A plug-in's own {sentence}.",),
    )


@pytest.mark.parametrize(("model", "added"), [(GRADED, ["score"]), (THRESHOLD, VERDICT)])
def test_the_routes_keep_their_keys(model, added):
    with running_service("--model", model) as address:

        def post(route, body):
            return requests.post(f"{address}/{route}", json=body).json()

        assert requests.get(f"{address}/health").json().keys() >= {
            "status",
            "version",
            "mode",
            "scale",
        }
        assert (
            list(post("score", PAIR))
            == list(post("score", {"pairs": [PAIR]})["results"][0])
            == added
        )
        why = post("explain", PAIR)
        assert list(why) == EXPLANATION
        assert list(why["aligned"][0]) == ["word_a", "word_b", "similarity"]
        assert list(why["differences"][0]) == ["kind", "text_a", "text_b"]
        options = {
            "left_columns": ["a"],
            "right_columns": ["b"],
            "require_equal": ["a=b"],
            "ignore_words": ["ltda"],
        }
        options |= {"top": 1, "one_to_one": True, "match_at": 1, "review_at": 1}
        found = post("match", {"left": [{"a": "mel"}], "right": [{"b": "mel"}], **options})
        assert list(found["rows"][0]) == [*MATCH, "a", "b", "probability", "reason"]
        assert {type(notice) for notice in found["notices"]} == {str}
        assert isinstance(post("score", {})["detail"], str)


@pytest.mark.needs("minilm")
@pytest.mark.parametrize("model", [None, GRADED])
def test_match_and_dedupe_keep_their_columns_in_place(cli, tmp_path, model):
    left, right = (
        pd.DataFrame({"nome": ["Mel"], "score": ["x"]}),
        pd.DataFrame({"nome": ["Mel"], "reason": ["y"]}),
    )
    left.to_csv(tmp_path / "l.csv", index=False)
    right.to_csv(tmp_path / "r.csv", index=False)
    option = ["--model", model] if model else []
    matched = [*MATCH, "left_nome", "left_score", "right_nome", "reason"]
    printed = cli("match", tmp_path / "l.csv", tmp_path / "r.csv", *option).stdout
    assert (
        next(csv.reader(printed.splitlines()))[:12]
        == list(assin_sts.match(left, right, model=model))[:12]
        == matched
    )
    printed = cli("dedupe", tmp_path / "r.csv", *option).stdout
    clustered = ["nome", "reason", "cluster"]
    assert (
        next(csv.reader(printed.splitlines()))[:3]
        == list(assin_sts.dedupe(right, model=model))[:3]
        == clustered
    )


@pytest.mark.parametrize(
    ("model", "added", "figures"),
    [
        (GRADED, ["score"], {"pairs", "pearson", "spearman", "mse"}),
        (
            THRESHOLD,
            VERDICT,
            {"pairs", "accuracy", "f1", "false_match_rate", "precision", "threshold"},
        ),
    ],
)
def test_score_and_evaluate_keep_their_columns(cli, tmp_path, model, added, figures):
    assert list(assin_sts.score(pd.DataFrame([PAIR]), model=model)) == [*PAIR, *added]
    assert (
        list(json.loads(cli("score", "--model", model, *PAIR.values(), "--json").stdout)) == added
    )
    run = cli(
        "evaluate", "--model", model, "--dataset", "sample", "--json", "--out", tmp_path / "p.csv"
    )
    assert json.loads(run.stdout).keys() >= figures
    assert list(pd.read_csv(tmp_path / "p.csv")) == ["id", "text_a", "text_b", "label", *added]


def test_a_feature_table_keeps_its_columns(cli, tmp_path):
    cli(
        "features",
        "build",
        "--dataset",
        "sample",
        "--features",
        "lexical",
        "--out",
        tmp_path / "f.csv",
    )
    assert (
        list(pd.read_csv(tmp_path / "f.csv"))
        == "id split text_a text_b label jaccard dice token_cosine".split()
    )
    assert json.loads((tmp_path / "f.csv.json").read_text())["format_version"] == 2


def test_a_reviewed_output_of_version_1_is_a_data_set(cli):
    run = cli(
        "evaluate",
        "--model",
        THRESHOLD,
        "--dataset",
        FIXTURES / "reviewed-v1.csv",
        "--split",
        "all",
        "--json",
    )
    assert json.loads(run.stdout)["pairs"] == 4

"""The command line, Python and the service run one job, so they give the same rows."""

import json

import pandas as pd
import pytest
import requests

import assin_sts
from tests.builders import FIXTURES, running_service

MODEL = FIXTURES / "models" / "v1-fast"
LEFT = [
    {"nome, completo": "Padaria Sol Ltda", "loja": 12.0, "uf": "SP", "valor": "R$ 1.500"},
    {"nome, completo": "Mercado Lua", "loja": None, "uf": "RJ", "valor": "10,50"},
    {"nome, completo": "Bar do Zé", "loja": 3.0, "uf": "MG", "valor": "7,00"},
]
RIGHT = [
    {"cliente": "Mercado Lua", "uf": "RJ", "total": "10,5"},
    {"cliente": "Padaria Sol 12", "uf": "SP", "total": "1500,00"},
    {"cliente": "Padaria Sol 12", "uf": "SP", "total": "15,00"},
]


@pytest.fixture(scope="module", params=[MODEL, None])
def model_and_service(request):
    with running_service(*(["--model", request.param] if request.param else [])) as address:
        yield request.param, address


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"left_columns": "nome, completo", "require_equal": "uf=uf,valor=total", "top": 1},
        {
            "right_columns": "cliente,uf",
            "ignore_words": "ltda",
            "match_at": 3.0,
            "one_to_one": True,
        },
    ],
)
def test_the_three_adapters_give_the_same_rows(cli, model_and_service, tmp_path, options):
    model, address = model_and_service
    for name, rows in (("l", LEFT), ("r", RIGHT)):
        pd.DataFrame(rows).to_parquet(tmp_path / f"{name}.parquet")
    flags = [
        f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
        for name, value in options.items()
    ]
    flags += ["--model", model] if model else []
    cli(
        "match",
        tmp_path / "l.parquet",
        tmp_path / "r.parquet",
        *flags,
        "--out",
        tmp_path / "out.jsonl",
    )
    from_shell = [
        json.loads(line)
        for line in (tmp_path / "out.jsonl").read_text(encoding="utf-8").splitlines()
    ]

    frame = assin_sts.match(pd.DataFrame(LEFT), pd.DataFrame(RIGHT), model=model, **options)
    lists = {name: [value] if isinstance(value, str) else value for name, value in options.items()}
    answer = requests.post(f"{address}/match", json={"left": LEFT, "right": RIGHT, **lists}).json()
    assert from_shell == answer["rows"] == json.loads(frame.to_json(orient="records"))
    assert (2, 1) in [(row["left_row"], row["right_row"]) for row in from_shell if row["rank"] == 1]


def test_a_whole_number_reads_the_same_everywhere(model_and_service):
    model, address = model_and_service
    options = {"left_columns": ["nome, completo", "loja"]}
    answer = requests.post(
        f"{address}/match", json={"left": LEFT, "right": RIGHT, **options}
    ).json()
    frame = assin_sts.match(pd.DataFrame(LEFT), pd.DataFrame(RIGHT), model=model, **options)
    assert answer["rows"][0]["text_a"] == frame.text_a[0] == "Padaria Sol Ltda 12"


def test_only_the_command_line_names_flags(cli, model_and_service, tmp_path):
    model, address = model_and_service
    (tmp_path / "t.csv").write_text("a\nmel\n")
    cli(
        "match",
        tmp_path / "t.csv",
        tmp_path / "t.csv",
        "--model",
        MODEL,
        "--left-columns",
        "x",
        fails="--left-columns",
    )
    with pytest.raises(assin_sts.AssinError, match="with left_columns="):
        assin_sts.match(["mel"], ["mel"], model=model, left_columns="x")
    answer = requests.post(
        f"{address}/match", json={"left": ["mel"], "right": ["mel"], "left_columns": ["x"]}
    )
    assert answer.json()["detail"].endswith('with "left_columns".')


def test_matching_leaves_a_shared_models_cache_as_it_was():
    scorer = assin_sts.load(FIXTURES / "models" / "v1-encoder")
    before = list(scorer._handle.model.network.encoder._capacities)
    assin_sts.match(["mel"], ["sal", "mel"], model=scorer)
    assert scorer._handle.model.network.encoder._capacities == before

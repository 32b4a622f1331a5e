import http.client
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from assin_sts.corpora.datasets import SAMPLE
from tests.builders import service_process

PAIR = {"text_a": "A loja vendeu 30 carros", "text_b": "A loja não vendeu 45 carros"}


def test_fifty_clients_get_the_command_lines_scores(service, cli, trained):
    rows = json.loads(
        cli("score", "--model", trained("bilstm"), "--pairs", SAMPLE, "--json").stdout
    )
    pairs, expected = (
        [{key: row[key] for key in PAIR} for row in rows],
        [row["score"] for row in rows],
    )
    with ThreadPoolExecutor(50) as pool:
        scores = list(
            pool.map(
                lambda pair: requests.post(f"{service}/score", json=pair).json()["score"], pairs
            )
        )
    assert scores == pytest.approx(expected, abs=2e-4)
    batch = requests.post(
        f"{service}/score", json={"pairs": [*pairs, PAIR | {"text_a": " "}]}
    ).json()["results"]
    assert [result["score"] for result in batch] == pytest.approx([*expected, None], abs=2e-4)


def test_explain_match_health_and_openapi(service, cli, trained):
    printed = cli("explain", "--model", trained("bilstm"), *PAIR.values(), "--json").stdout
    assert requests.post(f"{service}/explain", json=PAIR).json() == json.loads(printed)
    tables = {
        "left": [{"nome": "Loja Sul", "n": 1.5}, {"nome": ""}],
        "right": ["mel", "Loja Sul"],
        "top": 1,
    }
    found = requests.post(f"{service}/match", json=tables).json()
    assert [(row["right_row"], row["decision"], row["n"]) for row in found["rows"]] == [
        (2, "match", 1.5),
        (None, "none", None),
    ]
    assert any("1 row with no text" in notice for notice in found["notices"])
    halved = requests.post(
        f"{service}/match", json={"left": [{"a": "pão\ud800"}], "right": ["pão"]}
    ).json()
    assert halved["rows"][0]["a"] == "pão\ud800"
    assert requests.get(f"{service}/health").json()["status"] == "ok"
    assert set(requests.get(f"{service}/openapi.json").json()["paths"]) == {
        "/health",
        "/score",
        "/explain",
        "/match",
    }


@pytest.mark.parametrize(
    ("route", "body", "message"),
    [
        ("score", {"text_a": "a"}, "text_b: Field required"),
        ("score", {"pairs": [{"text_a": "a"}]}, "pairs.0.text_b: Field required"),
        ("score", PAIR | {"text_b": " "}, "second text is empty"),
        ("score", PAIR | {"text_b": "a" * 20_001}, "at most 20000 characters"),
        ("match", {"left": ["a"], "right": ["b"], "left_columns": ["x"]}, "no column 'x'"),
        ("match", {"left": ["a"], "right": ["b"], "match_at": 9}, "scores from 1 to 5"),
    ],
)
def test_a_bad_request_gets_one_message(service, route, body, message):
    answer = requests.post(f"{service}/{route}", json=body)
    assert answer.status_code == 422
    assert message in answer.json()["detail"]
    assert len(answer.text) < 400


def test_a_large_request_is_refused_before_it_is_sent(service):
    connection = http.client.HTTPConnection(service.removeprefix("http://"), timeout=30)
    connection.request("POST", "/score", headers={"Content-Length": str(65 << 20)})
    assert connection.getresponse().status == 413
    assert (
        requests.post(f"{service}/score", data=(b" " * (1 << 20) for _ in range(65))).status_code
        == 413
    )


@pytest.mark.parametrize(
    "header", [{"Host": "elsewhere.example"}, {"Origin": "https://elsewhere.example"}]
)
def test_other_sites_are_refused(service, header):
    assert requests.post(f"{service}/score", json=PAIR, headers=header).status_code == 403


def test_every_route_needs_the_token_beyond_loopback(tmp_path):
    with service_process("--model", "fast", "--host", "0.0.0.0", "--job", tmp_path) as (_, printed):
        address, token = printed.replace("0.0.0.0", "127.0.0.1").split("/?token=")
        for route in ("", "health", "openapi.json", "static/page.js", "page/jobs/shared"):
            for wrong in ({}, {"token": "é"}):
                assert requests.get(f"{address}/{route}", params=wrong).status_code == 401
        header = {"Authorization": f"Bearer {token}"}
        assert requests.post(f"{address}/score", json=PAIR, headers=header).ok
        with requests.Session() as browser:
            assert browser.get(f"{address}/?token={token}").ok
            assert browser.get(f"{address}/page/jobs/shared").ok
    assert len(token) >= 32


def test_a_port_that_is_taken(service, cli, trained):
    cli(
        "serve",
        "--model",
        trained("basic"),
        "--port",
        service.rpartition(":")[2],
        fails="Choose another --port",
    )


def test_a_request_that_needs_too_much_memory_is_refused(service):
    wide = {"left": ["a"] * 50_000, "right": ["b" * 5000] * 100, "top": 100}
    assert "--max-answer" in requests.post(f"{service}/match", json=wide).json()["detail"]
    many = {"pairs": [{"text_a": "a", "text_b": "b"}] * 20_000}
    assert "10,000 pairs" in requests.post(f"{service}/score", json=many).json()["detail"]

import json

import numpy as np
import pytest

import assin_sts
from assin_sts.models.bulk import BulkScorer

QUESTIONS = [
    "Qual é o horário de funcionamento?",
    "Como posso trocar a minha senha?",
    "Quanto custa a entrega?",
]


def test_each_query_finds_its_text_alone_as_in_a_batch():
    queries = ["A que horas vocês abrem?", "Qual é o preço do frete?"]
    found = assin_sts.search(queries, QUESTIONS, top=2)
    assert list(found[found["rank"] == 1].text_row) == [1, 3]
    np.testing.assert_allclose(found.score, assin_sts.score(found["query"], found.text), atol=1e-3)
    assert list(assin_sts.search(queries[1], QUESTIONS, top=2).relevance) == pytest.approx(
        list(found.relevance[2:])
    )


def test_a_second_search_encodes_only_what_is_new(cli, tmp_path, monkeypatch):
    encoded, vectors = [], BulkScorer.vectors
    monkeypatch.setattr(
        BulkScorer, "vectors", lambda self, texts: encoded.extend(texts) or vectors(self, texts)
    )
    path = tmp_path / "faq.csv"

    def search(questions):
        path.write_text(
            "pergunta;código\n" + "".join(f"{one};{n}\n" for n, one in enumerate(questions)),
            "utf-8",
        )
        encoded.clear()
        return json.loads(
            cli("search", "trocar senha", path, "--model", "fast", "--top", 1, "--json").stdout
        )

    first = search(QUESTIONS)
    assert (first[0]["text"], first[0]["código"]) == (QUESTIONS[1], "1")
    assert (search(QUESTIONS), encoded) == (first, ["trocar senha"])
    assert search(["Onde fica a loja?", *QUESTIONS])[0]["text_row"] == 3
    assert encoded == ["Onde fica a loja?", "trocar senha"]


def test_equal_and_empty_texts():
    assert list(assin_sts.search("senha", ["", "Senha", None, "Senha"], model="fast").text_row) == [
        2,
        4,
    ]
    with pytest.raises(assin_sts.AssinError, match="no text to search in"):
        assin_sts.search("senha", [""], model="fast")


def test_score_takes_one_text_against_a_list_and_a_list_of_pairs():
    expected = [assin_sts.score("Mudar a senha", one, model="fast") for one in QUESTIONS]
    for given in (
        ("Mudar a senha", QUESTIONS),
        (QUESTIONS, "Mudar a senha"),
        ([("Mudar a senha", q) for q in QUESTIONS],),
    ):
        np.testing.assert_allclose(assin_sts.score(*given, model="fast"), expected, atol=1e-3)

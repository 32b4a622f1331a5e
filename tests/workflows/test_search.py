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
    found = assin_sts.search("senha", ["", "Senha", None, "SENHA", "Outra senha"], model="fast")
    assert (list(found.text_row), list(found.copies)) == ([2, 5], [2, 1])
    with pytest.raises(assin_sts.AssinError, match="no text to search in"):
        assin_sts.search("senha", [""], model="fast")


FILLER = " ".join(f"A sala {n} foi pintada de novo durante as férias." for n in range(2, 40))


@pytest.mark.parametrize("model", ["default", "fast"])
@pytest.mark.parametrize(
    ("query", "right", "others"),
    [
        (
            "lavanderia",
            "LAVANDERIA BOLHA AZUL",
            ["LAVA JATO RIO", "LANCHONETE DA ILHA", "SETOR SUL"],
        ),
        (
            "tv-8123",
            "Suporte de parede TV8123, articulado, para telas grandes",
            ["TV-8132", "TV-812"],
        ),
        (
            "erro 714",
            "Erro 714: a data de emissão é posterior à de saída",
            ["Erro 741", "Erro 417"],
        ),
        ("tem berçário?", f"{FILLER} O berçário fica no térreo.", ["Tem estacionamento?"]),
    ],
    ids=["word", "code", "number", "long text"],
)
def test_the_one_text_with_the_exact_word_is_first(model, query, right, others):
    found = assin_sts.search(query, [*others, *QUESTIONS, right], model=model)
    assert found.text[0] == right
    assert found.text.is_unique
    assert found.passage[0].endswith("térreo.") if FILLER in right else not found.passage[0]


def test_score_takes_one_text_against_a_list_and_a_list_of_pairs():
    expected = [assin_sts.score("Mudar a senha", one, model="fast") for one in QUESTIONS]
    for given in (
        ("Mudar a senha", QUESTIONS),
        (QUESTIONS, "Mudar a senha"),
        ([("Mudar a senha", q) for q in QUESTIONS],),
    ):
        np.testing.assert_allclose(assin_sts.score(*given, model="fast"), expected, atol=1e-3)


def test_one_long_text_does_not_crowd_out_the_others():
    long = " ".join(f"O frete número {n} custa {n + 7} reais. " * 4 for n in range(150))
    found = assin_sts.search("quanto custa o frete", [long, "Bom dia", "Pão"], top=3, model="fast")
    assert sorted(found.text_row) == [1, 2, 3]

import numpy as np
import pytest

from tests.builders import fitted, values, word2vec_text


def raised(name, text_a, text_b):
    return {column for column, value in values(fitted(name), text_a, text_b).items() if value}


@pytest.mark.parametrize(
    ("text_a", "text_b", "expected"),
    [
        (
            "Quero cancelar o plano",
            "NAO quero cancelar o plano",
            {"negation_mismatch", "negation_flip"},
        ),
        ("Ninguém está dançando", "Não há pessoa dançando", {"negation_both"}),
        ("Não sei se ele vem", "Não sei se ele não vem", {"negation_both", "negation_flip"}),
        ("O dólar subiu", "O dólar caiu", {"antonyms"}),
        ("É possível", "É impossível", {"antonyms"}),
        ("Não é barato", "É caro", {"negation_mismatch", "antonym_negated"}),
        ("Não só canta como dança", "Canta e dança no palco", set()),
        ("Ele formou a turma", "Ele informou a turma", set()),
    ],
)
def test_negation(text_a, text_b, expected):
    assert raised("negation", text_a, text_b) == expected


@pytest.mark.parametrize(
    ("text_a", "text_b", "expected"),
    [
        ("Água 1,5 L", "Agua 1500 ml", []),
        ("Água 1,5 L", "Água 15 L", [("number", "1,5 L", "15 L")]),
        ("Custa R$ 50,00", "Custa cinquenta reais", []),
        ("Loja 12", "Loja 21", [("number", "12", "21")]),
        ("Loja 012", "Loja 12", []),
        ("Loja 12", "Loja12", []),
        ("Tenho um filho", "Tenho dois filhos", [("number", "um", "dois")]),
        ("em 12/03/2020", "em 12 de março de 2020", []),
        ("em 12 de março", "em 12 de maio", [("date", "12 de março", "12 de maio")]),
        ("modelo XR-200b", "modelo xr200b preto", []),
        ("vitamina B12", "vitamina B6", [("code", "B12", "B6")]),
        ("Arroz 5 kg", "Arroz", [("number", "5 kg", "")]),
    ],
)
def test_numbers(text_a, text_b, expected):
    assert fitted("numbers").differences(text_a, text_b) == expected
    conflict = any(column.endswith("conflict") for column in raised("numbers", text_a, text_b))
    assert conflict == any(a and b for _, a, b in expected)


def test_names():
    group = fitted("names")
    texts = "Ontem Helena viajou para o Japão", "Hoje Roberto viajou para o japao"
    assert group.differences(*texts) == [("name", "Helena", "Roberto")]
    assert values(group, *texts)["name_overlap"] == pytest.approx(1 / 3)


def test_overlap_by_hand():
    group = fitted("overlap", ["comum"] * 50 + ["outro"] * 50)
    # " ab " has 3 + 2 + 1 n-grams, " abc " has 4 + 3 + 2, and they share " a", "ab" and " ab".
    found = values(group, "ab", "abc")
    assert (found["ngram_min"], found["ngram_max"]) == pytest.approx((3 / 9, 3 / 6))
    assert values(group, "as meninas correm", "menina correndo muito")[
        "content_min"
    ] == pytest.approx(2 / 3)
    assert (
        values(group, "comum raro", "outro raro")["idf_min"]
        > 0.5
        > values(group, "comum raro", "comum novo")["idf_min"]
    )


def test_alignment_by_hand(tmp_path):
    (tmp_path / "v.txt").write_bytes(
        word2vec_text(["cão", "cachorro", "mesa"], np.array([[1, 0], [0.8, 0.6], [0, 1]]))
    )
    found = values(fitted("alignment", embeddings=tmp_path / "v.txt"), "cão", "cachorro mesa")
    assert found["aligned_max"] == pytest.approx(0.8)
    assert 0.3 < found["aligned_min"] < 0.5  # 0.8 and 0, under two like weights

import math
import unicodedata

import pytest
import simplemma
import wordfreq
from hypothesis import given
from hypothesis import strategies as st

from assin_sts.resources.dictionaries import KeptDictionary
from assin_sts.text import normalisation
from assin_sts.text.normalisation import lemmatise, rarity
from assin_sts.text.quantities import find_quantities


def test_normalise_removes_what_does_not_show():
    typed = unicodedata.normalize("NFD", "\ufeff A\u00a0ma\u00adçã\u200d\tcaiu \u200b\n")
    assert normalisation.normalise(typed) == "A maçã caiu"


@given(st.text())
def test_normalise_is_stable(raw):
    assert normalisation.normalise(normalisation.normalise(raw)) == normalisation.normalise(raw)


def test_lemmas():
    assert [normalisation.lemmatise(word) for word in ("correndo", "meninas", "cães", "xyzw")] == [
        "correr",
        "menino",
        "cão",
        "xyzw",
    ]


def test_respell_ignores_capitals_accents_and_units():
    typings = ["Não há água, 1,5L", "NAO HA AGUA, 1500 ML", "não há agua, 1.5 litros"]
    assert {normalisation.respell(typed) for typed in typings} == {"não há água, 1,5 l"}


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("1,5 L", [("volume", 1500)]),
        ("meio quilo", [("mass", 500)]),
        ("R$ 1.500,50", [("reais", 1500.5)]),
        ("US$ 1,500.50", [("dollars", 1500.5)]),
        ("dois mil e quinhentos reais", [("reais", 2500)]),
        ("2,5 milhões de pessoas", [("number", 2.5e6)]),
        ("2 mil milhões de euros", [("euros", 2e9)]),
        ("vinte e cinco por cento", [("percent", 25)]),
        ("vinte e um alunos", [("number", 21)]),
        ("dois gatos e um cão", [("number", 2), ("article", 1)]),
        ("12/03/2020", [("day", 12), ("month", 3), ("number", 2020)]),
        ("2020-03-12", [("day", 12), ("month", 3), ("number", 2020)]),
        ("12 de março de 2020", [("day", 12), ("month", 3), ("number", 2020)]),
        ("Rio de Janeiro, segundo a polícia", []),
        ("às 14h30", [("duration", 14.5 * 3600)]),
        ("12x350ml", [("number", 12), ("volume", 350)]),
        ("3º lugar", [("ordinal", 3)]),
        ("modelo XR-200b", [("code", "xr200b")]),
        ("12.345.678/0001-90", [("code", "12345678000190")]),
        ("12345678000190", [("code", "12345678000190")]),
    ],
)
def test_quantities(written, expected):
    assert [(q.kind, q.value) for q in find_quantities(normalisation.fold(written))] == expected


@given(
    st.lists(
        st.sampled_from(
            [*"0159.,-/ x$", "mil", " e ", "um", "ml", "h", "maio", "milhoes", "meio", "٣"]
        )
    )
)
def test_any_run_of_digits_and_marks_can_be_respelled(parts):
    written = "".join(parts)
    assert normalisation.respell(written.upper()) == normalisation.respell(written)


def test_the_kept_dictionaries_agree_with_their_libraries():
    frequencies = wordfreq.get_frequency_dict("pt", "large")
    for word in [*list(frequencies)[::97], "xyzzy", "dá-lo-ia", "guarda-chuvas"]:
        assert lemmatise(word) == simplemma.lemmatize(word, lang="pt").lower()
        if word.isalpha() and word in frequencies:
            assert rarity(word) == min(1, (-math.log10(frequencies[word]) - 1.2) / 5.3)


def test_a_damaged_dictionary_is_made_again(bare_machine):
    entries = {"pão": "pães", "p": "ão"}
    KeptDictionary("plurals", entries.items)
    assert KeptDictionary("plurals", dict).get("pão") == "pães"  # from the cache
    path = bare_machine / "dictionaries" / "plurals.safetensors"
    path.write_bytes(path.read_bytes()[:-5])
    assert [
        KeptDictionary("plurals", entries.items).get(word) for word in ("p", "pã", "\ud800")
    ] == ["ão", None, None]

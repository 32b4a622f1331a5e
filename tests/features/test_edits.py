import math

import pytest

from assin_sts import PairFeatures


def found(group, a, b):
    features = PairFeatures(group).fit([(a, b)])
    return dict(zip(features.get_feature_names_out(), features.transform([(a, b)])[0], strict=True))


@pytest.mark.parametrize(
    ("a", "b", "edits"),
    [
        (
            "O voo vai de Recife para Salvador",
            "O voo vai de Salvador para Recife",
            {"roles_swapped", "reordered"},
        ),
        ("O voo vai de Recife para Salvador", "O voo vai para Salvador de Recife", {"reordered"}),
        ("O gato persegue o rato", "O rato persegue o gato", {"mirrored", "reordered"}),
        ("A menina empurrou o menino", "O menino empurrou a menina", {"mirrored", "reordered"}),
        (
            "O presente é do aluno para a aluna",
            "O presente é da aluna para o aluno",
            {"roles_swapped", "reordered"},
        ),
        ("Os gatos perseguem o rato", "Os ratos perseguem a gata", {"mirrored", "reordered"}),
        ("O gato caçou o rato", "O rato, caçou-o pelo gato", {"passive", "reordered"}),
        ("O prazo é de 30 dias", "O prazo é de 30 meses", {"unit", "one_term"}),
        ("A água ferve no fogão", "A água congela no fogão", {"one_term"}),
        ("A reunião começa cedo", "A reuniaõ comeca cdeo", {"typo"}),
        ("A sala 12 está livre", "A sala 21 está livre", {"one_term"}),
        ("A reunião começa cedo", "Reunião começa cedo", set()),
    ],
)
def test_each_edit_has_its_column(a, b, edits):
    values = found("edits", a, b)
    assert {name.removeprefix("edit_") for name, value in values.items() if value} - {
        "small_words"
    } == edits


def test_quick_overlap_counts_stems_numbers_and_negation():
    values = found("quick_overlap", "A loja vendeu trinta carros", "As lojas não venderam 30 motos")
    assert values["quick_content_max"] == pytest.approx(3 / 4)  # loja, vende and 30, but not carro
    assert (values["quick_lone_numbers_max"], values["quick_negation_mismatch"]) == (0, 1)


def test_familiarity_is_the_mean_log_count_of_content_words_above_a_floor_of_three():
    features = PairFeatures("familiarity").fit(
        [(f"O cão late {'a' * n}h", f"O cão {'z' * n}") for n in range(1, 13)]
    )
    values = features.transform([("O CAO late", "O juiz"), ("cão raro", "o")])
    expected = [0, (math.log(24 / 3) + math.log(12 / 3)) / 2, 0, math.log(24 / 3) / 2]
    assert values.ravel().tolist() == pytest.approx(expected, abs=1 / 32)

"""The groups for records, against values that were worked out by hand.

Saved models depend on them.
"""

import pytest

from tests.builders import fitted, values


@pytest.mark.parametrize(
    ("group", "text_a", "text_b", "expected"),
    [
        ("abbreviations", "Panif Aurora", "Panificadora Aurora", {"abbreviation_cut": 2 / 4}),
        ("abbreviations", "Ana P. Rocha", "Ana Paula Rocha", {"abbreviation_initial": 2 / 6}),
        (
            "abbreviations",
            "UFMG",
            "Universidade Federal de Minas Gerais",
            {"abbreviation_acronym": 1},
        ),
        ("abbreviations", "BelaVista", "Bela Vista", {"abbreviation_glued": 1}),
        ("abbreviations", "Mel", "Sal", {"abbreviation_coverage_max": 0}),
        (
            "sounds",
            "Luiz Souza Prado",
            "Luis Sousa Prado",
            {"sound_alike": 4 / 6, "sound_overlap": 1},
        ),
        ("sounds", "Mercearia Central", "Mercaeria Central", {"sound_typo": 2 / 4}),
        (
            "boilerplate",
            "PIX Loja Sul",
            "Loja Sul Ltda",
            {"boilerplate_share": 2 / 6, "boilerplate_core_min": 1},
        ),
        ("boilerplate", "Rua Brasil", "Avenida Brasil", {"boilerplate_street_conflict": 1}),
        ("labelled_numbers", "Quadra 5 Lote 12", "Quadra 12 Lote 5", {"labelled_conflict": 1}),
        ("labelled_numbers", "Lote 12 Quadra 5", "Quadra 5 Lote 12", {"labelled_conflict": 0}),
        (
            "labelled_numbers",
            "Suco 1,5 L",
            "Suco 1500 ml",
            {"labelled_shared_min": 1, "labelled_measure_conflict": 0},
        ),
        ("contrasts", "Torre A", "Torre B", {"contrast_letter": 1}),
        ("contrasts", "Bala de menta", "Bala de morango", {"contrast_variant": 1}),
        ("contrasts", "Rui Paz", "Rui Paz Filho", {"contrast_relative": 1, "contrast_letter": 0}),
        ("contrasts", "Voo de Natal para Belém", "Voo de Belém para Natal", {"contrast_roles": 1}),
    ],
)
def test_values(group, text_a, text_b, expected):
    found = values(fitted(group), text_a, text_b)
    assert {name: found[name] for name in expected} == pytest.approx(expected)

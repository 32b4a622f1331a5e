"""The shipped matcher, through `match` and `dedupe`."""

import random

import numpy as np
import pandas as pd
import pytest

import assin_sts
from assin_sts.data import FOLDER
from assin_sts.features.records.sounds import sound_keys
from assin_sts.matching import matcher, preparing
from assin_sts.matching.candidates.corrections import Corrections
from assin_sts.matching.candidates.views import row_sums
from assin_sts.matching.compare import texts as compared_texts
from assin_sts.matching.decide.linkage import Agglomeration, Edges
from assin_sts.matching.hashes import hashes
from assin_sts.runtime.notices import collected
from assin_sts.workflows.match import MatchOptions, match
from benchmarks.generated import customer_lists
from benchmarks.texts import write
from recipes.matcher.generated import generated_table

PAYMENTS, REGISTRY = (FOLDER / f"{name}.csv" for name in ("payments", "registry"))
SAME = [
    ("DISTRIB DE ALIM PRIMAVERA", "Distribuidora de Alimentos Primavera Ltda"),
    ("Thiago R. Vasconcellos", "Tiago Ribeiro Vasconcelos"),
    ("OticaBelaVista", "Ótica Bela Vista"),
    ("Av. Dom Pedro II, 45", "Avenida Dom Pedro Segundo 45"),
    ("REFRIG GUARANA 2000ML", "Refrigerante guaraná 2 L"),
]
DIFFERENT = [
    ("Bermuda jeans M", "Bermuda jeans GG"),
    ("Edifício Aurora Torre A", "Edifício Aurora Torre B"),
    ("Iogurte c/ açúcar 170g", "Iogurte s/ açúcar 170g"),
    ("Gelatina sabor uva", "Gelatina sabor limão"),
    ("Carlos Meireles", "Carlos Meireles Neto"),
    ("Escola Pio XI", "Escola Pio XII"),
    ("Quadra 7 Lote 21", "Quadra 21 Lote 7"),
    ("Frete de Natal para Belém", "Frete de Belém para Natal"),
    ("Joelho de PVC 3/4 pol", "Joelho de PVC 4 pol"),
    ("Colírio Lumen +1,25", "Colírio Lumen -1,25"),
    ("Rua Ipê Roxo 318B", "Rua Ipê Roxo 318"),
    ("Suco Pomar caixa 200 ml", "Suco Pomar caixa 6x200 ml"),
]


def partners(found):
    matches = found[found.decision == "match"]
    return dict(zip(matches.left_row, matches.right_row, strict=True))


@pytest.fixture(scope="module")
def firms():
    tables = (generated_table(random.Random(seed), "firms", 150) for seed in range(50))
    found = next(
        one for one in tables if one.right and len(one.left[0][0]) == len(one.right[0][0]) == 1
    )
    return [
        list(dict.fromkeys(cells[0] for cells, _ in side)) for side in (found.left, found.right)
    ]


def test_the_sample_with_no_options_and_no_download(cli, bare_machine, tmp_path):
    said = cli("match", PAYMENTS, REGISTRY, "--out", tmp_path / "out.parquet").stderr
    found = pd.read_parquet(tmp_path / "out.parquet")
    assert partners(found) == {1: 1, 2: 2, 3: 3, 5: 6, 6: 7, 7: 4, 8: 9, 9: 10, 10: 11, 12: 14}
    assert "valor with valor as amounts" in said
    assert "data with vencimento as dates" in said
    assert list(found)[-2:] == ["probability", "reason"]
    assert found.reason.str.len().min() > 10
    assert found.dropna(subset="score").sort_values("probability").score.is_monotonic_increasing
    assert (found.groupby("left_row").probability.sum() <= 1.001).all()


def test_abbreviated_and_respelled_names_come_first():
    found = assin_sts.match(*zip(*SAME, strict=True), top=1)
    assert list(found.right_row) == list(found.left_row)
    assert "none" not in set(found.decision)
    assert "distrib = distribuidora" in found.reason[0]


@pytest.mark.parametrize(("first", "second"), DIFFERENT)
def test_one_word_keeps_two_rows_apart(first, second):
    assert not partners(assin_sts.match([first], [second]))
    assert partners(assin_sts.match([first], [second, first.upper()])) == {1: 2}
    assert assin_sts.dedupe([first, second]).cluster.nunique() == 2


def test_amounts_and_dates_choose_among_one_payers_rows():
    left = pd.DataFrame(
        {"nome": ["Loja Sul"] * 3, "valor": ["-81,20", "410,75", ""], "dia": ["", "", "11/05/2025"]}
    )
    right = pd.DataFrame(
        {
            "nome": ["Loja Sul"] * 3,
            "total": [412.0, 81.2, 55.3],
            "data": ["2025-01-10", "2025-03-10", "2025-05-10"],
        }
    )
    rules = ["nome=nome", "valor=total:amount:1%", "dia=data:date:3d"]
    assert partners(assin_sts.match(left, right, compare=rules)) == {1: 2, 2: 1, 3: 3}
    assert 2 not in partners(
        assin_sts.match(left, right, compare=["nome", "valor=total:amount:0,50"])
    )


def test_a_document_tells_namesakes_apart():
    rows = pd.DataFrame(
        {"nome": ["Ana Lima"] * 3, "cpf": ["012.345.678-90", "529.982.247-25", "1234567890"]}
    )
    first, second, third = assin_sts.dedupe(rows).cluster
    assert first == third != second


def test_the_order_of_rows_has_no_effect(firms):
    def results(left, right):
        found, grouped = assin_sts.match(left, right), assin_sts.dedupe(left + right)
        clusters = {frozenset(group.text) for _, group in grouped.groupby("cluster")}
        return set(
            zip(found.text_a, found.text_b, found.probability, found.decision, strict=True)
        ), clusters

    assert results(*firms) == results(*(random.Random(0).sample(side, len(side)) for side in firms))


def test_a_higher_precision_gives_fewer_matches(firms):
    loose, *strict = (
        assin_sts.match(*firms, min_precision=p).query("decision == 'match'")
        for p in (0.5, 0.96, 0.98)
    )
    assert len(partners(assin_sts.match(*firms))) == len(loose)
    assert any(0 < len(one) < len(loose) for one in strict)
    with collected() as notices:
        found = assin_sts.match(*firms, min_precision=0.999)
    assert "No cut-off reaches" in " ".join(map(str, notices))
    assert set(found.decision[loose.index]) == {"review"}


def test_the_approximate_search_and_dask_find_the_same(cli, cluster, firms, tmp_path, monkeypatch):
    exact = partners(assin_sts.match(*firms))
    for module, name, value in (
        (preparing, "LARGE", 10),
        (matcher, "_ALL_PAIRS", 500),
        (matcher, "_SAMPLE_PAIRS", 1000),
        (compared_texts, "_CHUNK", 500),
        (matcher, "_BATCH", 40),
    ):
        monkeypatch.setattr(module, name, value)
    assert len(partners(assin_sts.match(*firms)).items() & exact.items()) > 0.9 * len(exact)
    first = assin_sts.match(*firms, top=1).set_index("left_row").right_row
    assert np.mean([first[left] == right for left, right in exact.items()]) > 0.95
    command = [
        "match",
        *(write(tmp_path / f"{n}.csv", ["nome"], zip(side)) for n, side in enumerate(firms)),
    ]
    assert cli(*command, "--scheduler", cluster.scheduler_address).stdout == cli(*command).stdout


def test_equal_rows_have_exactly_equal_sums_wherever_they_stand():
    for size in range(1, 40):
        row = np.random.default_rng(size).random(size, np.float32)
        first, empty, last = row_sums(np.tile(row, 2), np.array([0, size, size, 2 * size]))
        assert first == last == pytest.approx(row.sum())
        assert empty == 0


def test_a_mistyped_word_is_corrected_to_the_words_one_edit_away():
    known = ["pardo", "prado", "aurora", "lagoa", "1234"]
    choices = (
        Corrections(known)
        .sounds(["auroa", "auorra", "aurorra", "aurira", "pado", "campinas", "123"])
        .T
    )
    aurora, pardo, prado = hashes(sound_keys(["aurora", "pardo", "prado"]))
    assert [set(row) - {0} for row in choices] == [*[{aurora}] * 4, {pardo, prado}, set(), set()]


def test_questions_match_by_their_meaning():
    right = [
        "Qual é o horário de funcionamento?",
        "Como posso trocar a minha senha?",
        "Quanto custa a entrega?",
    ]
    left = ["A que horas vocês abrem?", "Qual é o preço do frete?"]
    assert list(assin_sts.match(left, right, top=1).right_row) == [1, 3]


def test_of_equally_likely_rows_the_one_that_is_typed_alike_comes_first():
    right = ["CEMIG DISTRIBUIÇÃO S.A.", "Cemig Distribuição S/A", "Padaria Sol"]
    for rows in (right, right[::-1]):
        matcher = assin_sts.Matcher(rows).fit(["Padaria do Sol"])
        found = matcher.match(["Cemig Distribição S/A", "CEMIG DISTRIBIÇÃO S.A."], top=1)
        assert list(found.text_b) == [right[1], right[0]]


def test_a_result_is_the_same_in_any_number_of_chunks(monkeypatch):
    whole = match(PAYMENTS, REGISTRY, MatchOptions()).table
    monkeypatch.setattr("assin_sts.tables.table.CHUNK", 3)
    assert match(PAYMENTS, REGISTRY, MatchOptions()).table.rows == whole.rows


def test_one_to_one_gives_a_right_row_to_the_nearest():
    for competitor in ("Padaria Sol Nascente Ltda ME", "Padaria Sol Nasente"):
        left = ["Padaria Sol Nascente", competitor]
        assert partners(assin_sts.match(left, left[:1])) == {1: 1, 2: 1}
        assert partners(assin_sts.match(left, left[:1], one_to_one=True)) == {1: 1}


def test_clusters_do_not_chain():
    edges = Edges(
        np.array([0, 1, 0]), np.array([1, 2, 2]), np.array([0.9, 0.8, 0.0]), np.zeros(3, dtype=int)
    )
    clusters = Agglomeration(3, edges)
    clusters.merge(0.7, set())
    assert clusters.root(0) == clusters.root(1) != clusters.root(2)


def test_a_large_cluster_and_its_merged_row():
    rows = pd.DataFrame(
        {"nome": ["PADARIA SAO JOSE"] * 3000 + ["Padaria São José", "Bar Azul"], "obs": ""}
    )
    rows.loc[7, "obs"] = "-"
    rows.loc[9, "obs"] = "matriz"
    merged = assin_sts.dedupe(rows, columns="nome", merged=True)
    assert merged[["nome", "obs", "rows"]].values.tolist() == [
        ["PADARIA SAO JOSE", "matriz", 3001],
        ["Bar Azul", "", 1],
    ]


def test_a_merged_row_has_real_values_and_one_whole_address():
    rows = pd.DataFrame(
        [
            [
                "Irene Baptista Fraga",
                "529.982.247-25",
                "Avenida Governador Valadares, 1200",
                "Ubá",
                "99999-9999",
            ],
            ["Irene Baptista Fraga", "529.982.247-25", "Rua Um, 7", "Poços de Caldas", "não tem"],
            ["IRENE B. FRAGA DE ALMEIDA", "529.982.247-25", "Rua Um, 7", "", "não tem"],
            *(
                [f"Cliente {letter * 5}", "", "Rua Dois, 9", "Ubá", f"(32) 98456-12{n}0"]
                for n, letter in enumerate("bdfgk")
            ),
        ],
        columns=["nome", "cpf", "endereco", "cidade", "telefone"],
    )
    merged = assin_sts.dedupe(rows, merged=True).iloc[0]
    assert list(merged)[:5] == [
        "Irene Baptista Fraga",
        "529.982.247-25",
        "Rua Um, 7",
        "Poços de Caldas",
        "não tem",
    ]
    assert list(assin_sts.dedupe(rows).standard[:3]) == ["Irene Baptista Fraga"] * 3


def test_a_merged_row_loses_no_cell():
    rows = pd.DataFrame(
        [
            ["Ótica Mirante", "S/N", "a combinar"],
            ["ÓTICA MIRANTE", "S/N", "-"],
            ["Bar do Porto", "-", "grátis"],
            *(
                [f"Loja {letter * 5}", f"{n + 10}", f"{n},50"]
                for n, letter in enumerate("bdfgkmpt")
            ),
        ],
        columns=["nome", "numero", "valor"],
    )
    merged = assin_sts.dedupe(rows, columns="nome", merged=True)
    assert merged[["numero", "valor"]].values.tolist()[:2] == [
        ["S/N", "a combinar"],
        ["-", "grátis"],
    ]


def test_the_end_of_a_long_text_counts():
    start = " ".join(
        random.Random(0).choices("prazo multa foro parte objeto anexo valor".split(), k=400)
    )
    texts = [f"{start} locação de uma sala comercial em Itu", f"{start} venda de um trator usado"]
    assert assin_sts.dedupe([*texts, texts[0].upper()]).cluster.tolist() in ([1, 2, 1], [2, 1, 2])
    with pytest.raises(assin_sts.AssinError, match=r"row 2.*20,000 characters"):
        assin_sts.dedupe(["curto", start * 10])


def test_several_files_are_one_table(cli, tmp_path):
    (tmp_path / "a.csv").write_text("Nome;Cidade\nVidraçaria Cristal Azul;Jaú\nBar do Porto;Itu\n")
    (tmp_path / "b.csv").write_text("cidade,nome,obs\nJau,VIDRACARIA CRISTAL AZUL,\n")
    said = cli(
        "dedupe", tmp_path / "a.csv", tmp_path / "b.csv", "--out", tmp_path / "out.parquet"
    ).stderr
    found = pd.read_parquet(tmp_path / "out.parquet")
    assert "source_file" not in said
    assert list(found)[-2:] == ["standard", "source_file"]
    assert list(found.source_file) == ["a.csv", "a.csv", "b.csv"]
    assert found.cluster[0] == found.cluster[2] != found.cluster[1]
    again = cli("dedupe", tmp_path / "out.parquet").stderr
    assert "Comparing Nome as text, Cidade as text (" in again


def test_relatives_who_share_a_telephone_and_an_address_stay_apart():
    tables = customer_lists(0, 150)
    frames = (pd.DataFrame(table.rows, columns=table.header) for table in tables[:2])
    found = {(i - 1, j - 1) for i, j in partners(assin_sts.match(*frames)).items()}
    assert len(found & tables.links) >= 0.98 * len(found)
    assert len(found & tables.links) >= 0.85 * len(tables.links)


def test_a_long_description_does_not_count_against_an_equal_code():
    names = [
        f"Fogão {brand} {code}"
        for brand, code in (("Lume", "FX-410B"), ("Lume", "FX-520B"), ("Brasa", "QT7730"))
    ]
    text = (
        "com acendimento automático, mesa de inox, forno autolimpante, grades de "
        "ferro, luz interna e pés altos, modelo"
    )
    left = pd.DataFrame({"nome": names, "descricao": [f"{text} {n}" for n in range(3)]})
    right = pd.DataFrame({"nome": [name.replace("-", "") + " branco" for name in names[::-1]]})
    assert partners(assin_sts.match(left, right)) == {1: 3, 2: 2, 3: 1}


def test_a_weekly_payment_is_no_duplicate():
    days = ["02/06/2026", "09/06/2026", "16/06/2026", "23/06/2026", "23/06/2026"]
    found = assin_sts.dedupe(
        pd.DataFrame({"data": days, "historico": "PIX JARDINEIRO BENTO", "valor": "-120,00"})
    )
    assert found.cluster.nunique() == 4
    assert found.cluster[3] == found.cluster[4]


def test_many_equal_partners_are_a_tie():
    found = assin_sts.match(["Ótica Mirante"], ["Ótica Mirante"] * 30 + ["Bar Azul"])
    assert set(found.decision) == {"review"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--compare", "valor=valor:money"], "The kinds are"),
        (["--compare", "valor=valor:amount:5d"], "not a tolerance"),
        (["--compare", "valor=total"], "no column 'total'"),
        (["--min-precision", 0.9, "--match-at", 4], "Give one of them"),
    ],
)
def test_bad_options(cli, options, message):
    cli("match", PAYMENTS, REGISTRY, *options, fails=message)


def test_a_catalogue_of_variants_has_no_duplicates():
    products = ["Caneta Esferográfica Traço", "Pasta Catálogo Arqui", "Marcador Permanente Risco"]
    rows = [f"{product} {colour}" for product in products for colour in ("AZ", "VM", "PT", "VD")]
    assert assin_sts.dedupe([*rows, rows[0].upper()]).cluster.nunique() == len(rows)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Ubá", "Ubatuba"),
        ("Vale de Baixo", "Vale de Cima"),
        ("Ana Maria Lima", "Ana Maria Lins"),
        ("calcinha", "calça"),
    ],
)
def test_a_real_word_is_no_error_for_another(first, second):
    assert not partners(assin_sts.match([first], [second, "Lorena", "Cunha"]))


def test_each_column_is_evidence_of_its_own():
    left = pd.DataFrame(
        {"freguesia": ["Avis", "Ervedal", "Santa Maria"], "concelho": ["Avis", "Avis", "Beja"]}
    )
    right = pd.DataFrame(
        {
            "freguesia": ["BENAVILA", "ERVEDAL", "SANTA MARIA", "ALCORREGO"],
            "concelho": ["Avis", "Avis", "Lagos", "Avis"],
        }
    )
    assert partners(assin_sts.match(left, right)) == {2: 2}


def test_namesakes_with_other_dates_of_birth_stay_apart():
    born = ["09/04/1971", "09/04/1971", "30/10/1998", "12/12/1960"]
    rows = pd.DataFrame(
        {"nome": ["Rui Prates", "RUI PRATES", "Rui Prates", "Célia Dornas"], "nascimento": born}
    )
    first, second, third, _ = assin_sts.dedupe(rows).cluster
    assert first == second != third


def test_coordinates_tell_two_shops_with_one_name_apart():
    header = ["loja", "lat", "lon"]
    left = pd.DataFrame([["Farmácia Central", "-19.9191", "-43.9386"]], columns=header)
    places = [
        ["Farmácia Central", "-25.4284", "-49.2733"],
        ["Farmácia Central", "-19.9192", "-43.9388"],
    ]
    assert partners(assin_sts.match(left, pd.DataFrame(places, columns=header))) == {1: 2}


@pytest.mark.parametrize(
    "texts",
    [
        ["Gostei do serviço 👍", "Gostei do serviço 👎", "😡", "🎉"],
        ["Como troco a minha senha?", "Como troco o meu e-mail?", "Como cancelo a minha conta?"],
        [
            f"Prezados senhores, venho por meio desta carta informar que {fact}. Peço "
            "que me respondam logo que possível."
            for fact in ("o portão quebrou", "a lâmpada queimou", "o elevador parou")
        ],
    ],
    ids=["emoji", "questions", "letters"],
)
def test_texts_that_differ_in_what_they_say_stay_apart(texts):
    cluster = assin_sts.dedupe([*texts, texts[0].upper()]).cluster
    assert cluster.nunique() == len(texts)
    assert cluster.iloc[0] == cluster.iloc[-1]

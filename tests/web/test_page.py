"""The page, in a real browser."""

import signal
import time

import openpyxl
import pytest
import requests
from playwright.sync_api import expect, sync_playwright

from assin_sts.data import FOLDER
from benchmarks.texts import write
from tests.builders import FIXTURES, program, service_process

MARKUP = "<img src=x onerror=alert(1)> Loja <b>Sul</b>"
BRANCHES = (
    f'loja;"cidade, uf"\n{MARKUP};Natal\n{MARKUP};=1+1\nAção;Belém\nBar Azul;Jaú\nBar Azul;Itu\n'
)
DROP = """(zone, [name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser(request):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program(request, "chromium", "chromium-browser", "google-chrome")
        )


@pytest.fixture
def tabs(browser):
    """Open a tab at an address.

    No tab may have an error in its scripts, or load anything from elsewhere.
    """
    context, problems = browser.new_context(locale="pt-BR"), []
    context.on("weberror", lambda error: problems.append(error.error))
    context.on(
        "request",
        lambda sent: (
            sent.url.startswith(("http://127.0.0.1", "blob:")) or problems.append(sent.url)
        ),
    )

    def open_tab(address):
        page = context.new_page()
        page.on("dialog", lambda dialog: dialog.accept("Lojas de maio"))
        page.goto(address)
        return page

    yield open_tab
    context.close()
    assert problems == []


@pytest.fixture(scope="module")
def matcher():
    with service_process() as (_, address):
        yield address


def drop(page, place, name, text):
    page.locator(".drop").nth(place).evaluate(DROP, [name, text])
    expect(page.locator(".drop").nth(place)).to_contain_text(name)


def match_branches(page):
    drop(page, 0, "nomes.csv", f"loja\n{MARKUP}\nAção\nBar Azul\n")
    drop(page, 1, "lojas.csv", BRANCHES)
    page.get_by_role("button", name="Cruzar", exact=True).click()
    expect_tally(page, "Para revisar: 2")


def expect_tally(page, text):
    expect(page.locator("#tally")).to_contain_text(text)


def downloaded(page, folder):
    with page.expect_download() as download:
        page.get_by_role("button", name="Baixar").click()
    download.value.save_as(folder / "result.xlsx")
    return openpyxl.load_workbook(folder / "result.xlsx")


def test_two_sentences_in_both_languages(tabs, service, cli, trained):
    page, texts = (
        tabs(f"{service}/#sentences"),
        ("A loja vendeu 30 carros", "A loja não vendeu 45 carros"),
    )
    score = f"{float(cli('score', '--model', trained('bilstm'), *texts).stdout):.2f}"
    page.get_by_label("Primeira frase").fill(texts[0])
    page.get_by_label("Segunda frase").fill(texts[1])
    page.get_by_role("button", name="Comparar").click()
    expect(page.locator("#score")).to_have_text(score.replace(".", ","))
    expect(page.locator(".word:not(.alone)", has_text="vendeu").locator("div")).to_have_text(
        ["vendeu", "vendeu"]
    )
    page.get_by_role("button", name="English").click()
    expect(page.locator("#score")).to_have_text(score)
    expect(page.get_by_role("row", name="number 30 45")).to_be_visible()
    page.reload()
    expect(page.get_by_label("First sentence")).to_be_visible()


def test_review_by_keys_and_download(tabs, matcher, tmp_path):
    match_branches(page := tabs(f"{matcher}/#match/new"))
    expect(page.locator(".candidate").first.locator("dt")).to_have_text(["loja", "cidade, uf"])
    for key, marked in (("s", 1), ("d", 0), ("s", 1), ("n", 2)):
        page.keyboard.press(key)
        expect_tally(page, f"Marcadas: {marked}")
    page.keyboard.press("s")
    expect_tally(page, "Com par: 3")
    rows = list(downloaded(page, tmp_path).worksheets[0].rows)[1:]
    assert sorted(row[5].value for row in rows if row[5].value is not None) == [0, 1, 1]
    assert {(row[-3].data_type, row[6].value) for row in rows if row[-3].value == "=1+1"} >= {
        ("s", MARKUP)
    }


def test_a_new_shared_job_gets_the_tables_and_an_older_job_keeps_its_own(tabs, matcher, tmp_path):
    match_branches(tabs(f"{matcher}/#match/new"))
    with service_process("--job", tmp_path / "job") as (_, address):
        drop(page := tabs(address), 0, "outros.csv", "loja\nBar Verde\n")
        assert page.url.endswith("#match/shared")
        page.locator("#job").select_option("new")
        expect(page.locator(".drop").first).not_to_contain_text("outros.csv")
        drop(page, 0, "novos.csv", "loja\nBar Azul\n")
        names = [job["name"] for job in requests.get(f"{address}/page/jobs").json()]
    assert names[:3] == ["outros.csv", "novos.csv", "nomes.csv × lojas.csv"]


def test_a_cancelled_preview_hides_no_table_behind_a_token(tabs):
    with service_process("--token", "a b+c", "--model", "fast") as (_, address):
        drop(page := tabs(f"{address}#dedupe/new"), 0, "maio.csv", "loja\nBar Verde\n")
        assert "token" not in page.url
        page.route("**/preview?*", lambda route: None)
        page.reload()
        click(page, "Cancelar")
        expect(page.locator(".drop")).to_contain_text("maio.csv")
        page.unroute("**/preview?*")
        with page.expect_event("dialog") as asked:
            drop(page, 0, "junho.csv", "loja\nBar Azul\n")
        assert "Trocar maio.csv por junho.csv" in asked.value.message


def test_no_label_is_lost(tabs, cli, tmp_path):
    job = ["--job", tmp_path / "job"]
    with service_process(*job) as (_, address):
        match_branches(page := tabs(address))
        page.keyboard.press("s")
        expect_tally(page, "Marcadas: 1")
        page.reload()
        expect_tally(page, "Marcadas: 1")
        expect_tally(second := tabs(page.url), "Marcadas: 1")
        second.keyboard.press("s")
        expect_tally(second, "Marcadas: 2")
    page.keyboard.press("n")  # the service was killed
    expect(page.locator("#error")).to_contain_text("O serviço não responde")
    with service_process(*job, port=address.rpartition(":")[2]):
        page.reload()
        expect_tally(page, "Marcadas: 2")
        page.get_by_text("Tabelas e colunas").click()
        page.get_by_text("Mais opções").click()
        with page.expect_response("**/run?*"):
            page.get_by_label("Palavras a ignorar").press("Enter")
        expect_tally(page, "Marcadas: 2")
    assert (
        "3 matched" in cli("match", *sorted((tmp_path / "job" / "tables").iterdir()), *job).stderr
    )


def test_columns_are_changed_by_clicking_on_a_phone(tabs, matcher):
    page = tabs(f"{matcher}/#match/new")
    page.set_viewport_size({"width": 360, "height": 700})
    drop(page, 0, "nomes.csv", "loja;onde\nBar Azul;ITU\n")
    drop(page, 1, "lojas.csv", BRANCHES)
    expect(page.locator(".preview").last).to_contain_text("Belém")
    page.get_by_role("button", name="Comparar outra coluna").click()
    for label, choice in (
        ("Coluna da primeira", "onde"),
        ("Coluna da segunda", "cidade, uf"),
        ("Tipo", "deve ser igual"),
    ):
        page.locator(".rule").last.get_by_label(label).select_option(label=choice)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.get_by_role("button", name="Cruzar", exact=True).click()
    page.get_by_role("button", name="Com par: 1").click()
    expect(page.locator(".candidate")).to_have_count(1)
    expect(page.locator(".candidate")).to_contain_text("linha 5")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_bad_table_is_named_in_portuguese_and_can_be_mended(tabs, matcher, tmp_path):
    page, path = tabs(f"{matcher}/#dedupe/new"), tmp_path / "ruim.csv"
    path.write_text('a,b\nx,y\nx,y\n"x,y\nx,y\n')
    page.get_by_label("Arraste").set_input_files(path)
    expect(page.locator(".file .error")).to_contain_text("ruim.csv, linha 4")
    assert "--" not in page.inner_text(".file .error")
    path.write_bytes(
        (FOLDER / "registry.csv").read_bytes() + b"TRANSPORTADORA ROTA DO SOL;;Cruzeiro;3.402,10;\n"
    )
    page.locator(".drop input").set_input_files(path)
    page.get_by_role("button", name="Agrupar").click()
    expect_tally(page, "Com duplicado: 2")
    page.get_by_label("uma linha por grupo").check()
    assert downloaded(page, tmp_path).worksheets[0].max_row == 1 + 17


def test_long_work_is_cancelled_and_one_interrupt_stops_the_service(tabs, tmp_path):
    words = (
        (FOLDER / "sample.csv")
        .read_text(encoding="utf-8")
        .replace('"', "")
        .replace(",", " ")
        .split()
    )
    names = [[f"{words[i % 997]} {words[i % 1009]} {words[i % 613]} {i}"] for i in range(30_000)]
    with service_process("--model", FIXTURES / "models" / "v1-fast") as (server, address):
        page = tabs(f"{address}/#dedupe/new")
        page.get_by_label("Arraste").set_input_files(write(tmp_path / "t.csv", ["nome"], names))
        page.get_by_role("button", name="Agrupar").click()
        expect(page.locator("#step")).to_contain_text("Comparando")
        page.get_by_role("button", name="Cancelar").click()
        expect(page.locator("#working")).to_be_hidden()
        page.get_by_role("button", name="Agrupar").click()
        time.sleep(1)
        assert (
            requests.get(f"{address}/page/jobs/{page.url.rpartition('/')[2]}").json()["ran"]
            is False
        )
        server.send_signal(signal.SIGINT)
        assert server.wait(timeout=60) == 0


def final_sheet(page, folder):
    """Each left row's partner and decision, in the sheet of final results."""
    sheet = downloaded(page, folder)["Final"]
    assert [cell.value for cell in sheet[1]][:3] == [
        "linha da primeira",
        "linha da segunda",
        "decisão",
    ]
    return [(row[1].value, row[2].value) for row in list(sheet.rows)[1:]]


def click(page, name, **options):
    page.get_by_role("button", name=name, **options).first.click()


def test_any_row_can_be_found_chosen_refused_and_cleared(tabs, matcher, tmp_path):
    page = tabs(f"{matcher}/#match/new")
    drop(
        page,
        0,
        "notas.csv",
        "nome;valor\nDISTRIB SOL NASCENTE 2 L;1500.5\nTelecom Nova;80\nBar Azul;12\n",
    )
    firms = [
        "Distribuidora Sol Nascente 3 L",
        "Bar Azul",
        *(f"Telecom Nova {n}" for n in "ABCD"),
        "XYZ S/A",
    ]
    drop(page, 1, "cadastro.csv", "firma\n" + "\n".join(firms))
    click(page, "Cruzar", exact=True)
    click(page, "Todas")
    expect(page.locator(".own")).to_contain_text("1.500,50")
    assert "".join(page.locator(".own mark").all_inner_texts()) == "2 L"
    page.get_by_label("Palavras ou número").fill("telecom")
    click(page, "Filtrar")
    expect(page.locator(".own")).to_contain_text("linha 2")
    page.get_by_label("Outra linha").fill("xyz sa")
    click(page, "Procurar")
    click(page, "Escolher", exact=True)
    expect_tally(page, "Marcadas: 1")
    page.get_by_label("Palavras ou número").fill("")
    page.get_by_label("Ordem").select_option(label="Texto")
    expect(page.locator(".own")).to_contain_text("Bar Azul")
    page.get_by_role("button", name="Não há par").dblclick()
    expect(page.locator(".own")).to_contain_text("DISTRIB")
    assert final_sheet(page, tmp_path)[1:] == [(7, "com par"), (None, "sem par")]
    expect_tally(page, "Marcadas: 2")
    page.reload()
    click(page, "Marcadas")
    page.locator("#lines").get_by_role("button", name="3").click()
    expect(page.locator(".own")).to_contain_text("marcada como sem par")
    click(page, "Limpar marca")
    expect_tally(page, "Marcadas: 1")
    assert final_sheet(page, tmp_path)[2] == (2, "com par")
    click(page, "English")
    expect(page.locator(".own")).to_contain_text("row 3 · Matched")
    expect(page.locator(".reason").first).to_contain_text("The same words [log odds: ")


def test_groups_are_split_and_joined(tabs, matcher, tmp_path):
    def clusters():
        return [row[1].value for row in list(downloaded(page, tmp_path).worksheets[0].rows)[1:]]

    page = tabs(f"{matcher}/#dedupe/new")
    drop(page, 0, "a.csv", "nome\nRita Paiva Lemos\nRITA PAIVA LEMOS\nRita Paiva Lemos\n")
    page.get_by_label("Acrescentar").set_input_files(
        write(tmp_path / "b.csv", ["nome"], [["Dona Ritinha"]])
    )
    expect(page.locator(".drop")).to_contain_text("a.csv + b.csv")
    click(page, "Agrupar")
    expect(page.locator("#group")).to_contain_text("linhas: 3")
    first = clusters()
    page.get_by_role("button", name="Tirar do grupo").nth(1).click()
    expect(page.locator("#group")).to_contain_text("linhas: 2")
    assert clusters() == [first[0], 3, first[0], first[3]]
    click(page, "Desfazer")
    expect(page.locator("#group")).to_contain_text("linhas: 3")
    assert clusters() == first
    page.get_by_label("Juntar com").fill("ritinha")
    click(page, "Procurar")
    click(page, "Juntar ao grupo")
    expect(page.locator("#group")).to_contain_text("linhas: 4")
    assert len(set(clusters())) == 1
    click(page, "Separar todas")
    expect_tally(page, "Únicas: 4")
    assert len(set(clusters())) == 4


def test_the_download_is_the_screen_until_the_user_matches_again(tabs, tmp_path):
    with service_process(*(job := ["--job", tmp_path / "job"])) as (_, address):
        page = tabs(address)
        drop(page, 0, "a.csv", "nome\nCOAPLAN GRAOS\nCoaplan Grãos Ltda\n")
        drop(page, 1, "b.csv", "firma\nCooperativa do Planalto\n")
        click(page, "Cruzar", exact=True)
        click(page, "Todas")
        click(page, "Sim", exact=True)
        expect_tally(page, "Com par: 1")
        assert final_sheet(page, tmp_path)[1][0] is None
    with service_process(*job, port=address.rpartition(":")[2]):
        page.reload()
        expect_tally(page, "Com par: 1")
        click(page, "Recalcular")
        expect_tally(page, "Mudaram: 1")
        expect(page.locator(".own")).to_contain_text("Coaplan Grãos Ltda")
        assert final_sheet(page, tmp_path) == [(1, "com par")] * 2


def test_a_table_is_not_lost_and_past_answers_are_taken(tabs, matcher, tmp_path):
    match_branches(page := tabs(f"{matcher}/#match/new"))
    page.get_by_text("Tabelas e colunas").click()
    page.locator(".drop").last.evaluate(DROP, ["lojas.pdf", "%PDF-1.4\0\0\1\2"])
    expect(page.locator("#error")).to_contain_text("A tabela anterior foi mantida")
    expect(page.locator("#error")).to_contain_text("lojas.pdf")
    answers = write(tmp_path / "de-para.csv", ["loja", "cidade, uf"], [["Bar Azul", "Itu"]])
    page.get_by_label("Usar respostas").set_input_files(answers)
    expect(page.locator("#examples")).to_contain_text("de-para.csv")
    click(page, "Dar um nome")
    expect(page.locator("#job")).to_contain_text("Lojas de maio")
    page.get_by_role("button", name="Cruzar", exact=True).dblclick()
    expect_tally(page, "Para revisar: 1")
    assert final_sheet(page, tmp_path)[2] == (5, "com par")
    with page.expect_download() as download:
        click(page, "Relatório")
    assert download.value.suggested_filename == "Lojas de maio - relatório.html"
    assert "nomes.csv, lojas.csv" in download.value.path().read_text(encoding="utf-8")


def test_labels_that_contradict_each_other_and_a_renamed_column(tabs, matcher):
    page = tabs(f"{matcher}/#match/new")
    drop(page, 0, "a.csv", "nome;valor\nBar Azul;10,00\nBar Azul Ltda;10,00\n")
    drop(page, 1, "b.csv", "firma;total\nBar Azul;10,00\n")
    page.get_by_label("Tolerância").fill("7%")
    page.get_by_text("Mais opções").click()
    page.get_by_label("Usar cada linha").check()
    click(page, "Cruzar", exact=True)
    click(page, "Todas")
    for labelled in (1, 2):
        click(page, "É o mesmo")
        expect_tally(page, f"Marcadas: {labelled}")
    expect_tally(page, "Marcas contraditórias: 2")
    page.get_by_text("Tabelas e colunas").click()
    drop(page, 0, "junho.csv", "pagador;valor\nBar Azul;10,00\n")
    expect(page.locator(".rule")).to_have_count(2)
    expect(page.get_by_label("Tolerância")).to_have_value("7%")


def test_a_whole_job_twice_with_next_months_file(tabs, matcher, tmp_path):
    header = "data;historico;valor\n"
    bills = "cliente;valor;vencimento\n" + "".join(
        f"{name};{amount};0{day}/{{0}}/2026\n"
        for day, (name, amount) in enumerate(
            [
                ("Gesso Três Marias", "310,25"),
                ("Gesso Três Marias", "1.200,00"),
                ("Cooperativa do Planalto", "77,70"),
            ],
            start=1,
        )
    )
    statement = header + (
        "03/{0}/2026;TED GESSO TRES MARIAS;1.510,25\n"
        # Only the reviewer knows that this person pays for the cooperative.
        "04/{0}/2026;PIX RECEBIDO 04/{0} JOAO NUNES;77,70\n"
    )
    page = tabs(f"{matcher}/#match/new")
    drop(page, 0, "marco.csv", statement.format("03"))
    drop(page, 1, "titulos.csv", bills.format("03"))
    page.locator("#settle input").check()
    click(page, "Cruzar", exact=True)
    click(page, "Com par: 1")
    expect(page.locator(".bills")).to_contain_text("Soma: 1.510,25 de 1.510,25")
    click(page, "É o mesmo")
    expect_tally(page, "Marcadas: 1")
    expect(page.locator("#figures")).to_contain_text("77,70")
    page.get_by_label("Palavras ou número").fill("2")
    click(page, "Filtrar")
    expect(page.locator(".own")).to_contain_text("JOAO NUNES")
    page.get_by_label("Outra linha").fill("77,70")
    click(page, "Procurar")
    click(page, "Escolher", exact=True)
    expect_tally(page, "Com par: 2")
    booked = [(1, "com par"), (2, "com par"), (3, "com par")]
    assert final_sheet(page, tmp_path) == booked
    page.get_by_text("Tabelas e colunas").click()
    drop(page, 0, "abril.csv", statement.format("04"))
    drop(page, 1, "titulos-abril.csv", bills.format("04"))
    click(page, "Cruzar", exact=True)
    expect_tally(page, "Com par: 2")
    expect_tally(page, "Marcadas: 0")
    assert final_sheet(page, tmp_path) == booked

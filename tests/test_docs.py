"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
DECIMAL = re.compile(r"([-+]?\d+[.,]\d+)(?![.,]?\d)")
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def examples_of(page):
    """Each command of the page's `console` blocks, with the lines that are shown under it."""
    blocks = re.findall(r"```console\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    return [
        step.splitlines()
        for block in blocks
        for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]
    ]


def reads_as(shown, printed):
    """A decimal figure may differ a little with the processor: by 1%, or by 2 in its last place."""
    expected, found = (DECIMAL.split(" ".join(line.split())) for line in (shown, printed))
    if shown.endswith("..."):
        expected[-1] = expected[-1][:-3]
        found = found[: len(expected)]
        found[-1] = found[-1][: len(expected[-1])]
    return expected[::2] == found[::2] and all(map(is_close, expected[1::2], found[1::2]))


def is_close(shown, printed):
    a, b = (float(figure.replace(",", ".")) for figure in (shown, printed))
    places = len(re.split("[.,]", shown)[1])
    return a == pytest.approx(b, rel=0.01, abs=2.01 * 10.0 ** -min(places, 2))


def test_a_figure_in_the_manual_is_compared():
    assert reads_as("score 4.51, of 5", "score 4.52, of 5")
    assert not reads_as("score 4.51, of 5", "score 3.9, of 5")


def test_both_readmes_show_the_same_examples():
    assert examples_of(ROOT / "README.pt.md") == examples_of(ROOT / "README.md") != []


@pytest.mark.needs("minilm", "wordnet")
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if examples_of(page) and page.name != "README.pt.md"],
    ids=lambda page: page.name,
)
def test_the_worked_examples_give_what_they_show(cli, page, tmp_path, monkeypatch):
    """`cat` of a file that does not exist yet shows an input, so it writes that file."""
    monkeypatch.chdir(tmp_path)
    Path("data").symlink_to(ROOT / "data")
    for command, *shown in examples_of(page):
        program, *words = shlex.split(command)
        if program == "cat" and not Path(words[0]).exists():
            Path(words[0]).write_text("\n".join(shown) + "\n", encoding="utf-8")
        if program == "assin-sts":
            printed = cli(*words).output
        else:
            printed = subprocess.check_output(command, shell=True).decode("utf-8-sig")
        lines = iter(printed.splitlines())
        for line in shown:
            assert any(reads_as(line, other) for other in lines), (command, line, printed)


@pytest.mark.needs("minilm")
@pytest.mark.parametrize("page", ["docs/python.md"])
def test_the_python_examples_run(page, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for example in re.findall(
        r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL
    ):
        exec(example, {})
    assert re.search(r"\d\.\d", capsys.readouterr().out)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
    ):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles
            ], name


@pytest.mark.parametrize("page", ["tutorial.md", "tutorial.pt.md"])
def test_the_tutorial_runs(cli, page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    text = (ROOT / "docs" / page).read_text(encoding="utf-8").replace("assin2", "sample")
    feature, notebook = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    Path(feature.split()[1]).write_text(feature, encoding="utf-8")
    for words in map(shlex.split, re.findall(r"^assin-sts (.+)", text, re.MULTILINE)):
        cli(*words, *["--epochs", 1, "--units", 8] * (words[0] == "train"))
    exec(notebook, {})
    assert capsys.readouterr().out.count("p_holm") == 2
    assert r"\label" in Path(re.search(r"input\{(.+)\}", text)[1]).read_text()

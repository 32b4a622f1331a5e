"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

from assin_sts.tables import read_table

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


@pytest.mark.needs("minilm", "wordnet")
@pytest.mark.parametrize("page", ["README.md", "README.pt.md"])
def test_the_readmes_commands_run(cli, page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data").symlink_to(ROOT / "data")
    for name in ("pairs.csv", "pares.csv"):
        Path(name).write_text("frase1;frase2\nBom dia;Boa noite\n", encoding="utf-8")
    commands = re.findall(r"(?:^|`)assin-sts ([^`\n]+)", (ROOT / page).read_text(encoding="utf-8"), re.MULTILINE)
    assert len(commands) > 5
    for words in (shlex.split(command, comments=True) for command in commands if command != "serve"):
        printed = cli(*words, *["--epochs", 1] * (words[0] in ("train", "ablate"))).stdout
        assert read_table(Path(words[-1])).rows if words[-1].endswith(".xlsx") else printed


@pytest.mark.needs("minilm")
@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_python_examples_run(page, capsys):
    for example in re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL):
        exec(example, {})
    assert re.search(r"\d\.\d", capsys.readouterr().out)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles], name


@pytest.mark.parametrize("page", ["tutorial.md", "tutorial.pt.md"])
def test_the_tutorial_runs(cli, page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    feature, notebook = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    Path(feature.split()[1]).write_text(feature, encoding="utf-8")
    for words in map(shlex.split, re.findall(r"^assin-sts (.+)", text, re.MULTILINE)):
        cli(*words, *["--epochs", 1, "--units", 8] * (words[0] == "train"))
    exec(notebook, {})
    assert capsys.readouterr().out.count("p_holm") == 2
    assert r"\label" in Path(re.search(r"input\{(.+)\}", text)[1]).read_text()

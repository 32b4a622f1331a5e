import ast
import re
import subprocess
import sys

import pytest

from tests.builders import ROOT, SOURCE

# A module may import from its own layer and from later ones.
LAYERS = """
    __main__ cli web api workflows studies matching training evaluation models features embeddings
    corpora tables text resources runtime data __init__ errors messages
""".split()


def imported(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (
                name.name.split(".")[1] for name in node.names if name.name.startswith("assin_sts.")
            )
        elif isinstance(node, ast.ImportFrom) and node.module == "assin_sts":
            yield from (name.name for name in node.names if name.name in LAYERS)
        elif isinstance(node, ast.ImportFrom) and node.module.startswith("assin_sts."):
            yield node.module.split(".")[1]


def test_the_matchers_data_passes_one_way():
    steps = [
        "saving",
        "duplicates",
        "matcher",
        "preparing",
        "output",
        "labels",
        "decide",
        "model",
        "compare",
    ]
    steps += ["candidates", "schema", "tokens", "word_table", "hashes", "pairs", "__init__"]
    for path in (folder := ROOT / "assin_sts" / "matching").rglob("*.py"):
        own = path.relative_to(folder).with_suffix("").parts[0]
        used = re.findall(r"from assin_sts\.matching\.(\w+)", path.read_text(encoding="utf-8"))
        assert all(steps.index(other) >= steps.index(own) for other in used), path


def test_imports_point_one_way():
    assert len(SOURCE) > 50
    for path in SOURCE:
        parts = path.relative_to(ROOT).with_suffix("").parts
        own = parts[1] if parts[0] == "assin_sts" else parts[0]
        own = "api" if own == "__init__" else own  # it names the API for type checkers
        assert all(LAYERS.index(other) >= LAYERS.index(own) for other in imported(path)), path


@pytest.mark.parametrize("command", [["--help"], ["train", "--help"]])
def test_help_loads_nothing_heavy(command):
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "assin_sts", *command],
        capture_output=True,
        text=True,
    )
    modules = {line.split("|")[-1].strip() for line in run.stderr.splitlines()}
    assert "Usage:" in run.stdout
    assert "click" in modules
    assert not modules & {"numpy", "tensorflow", "nltk", "requests"}


def test_only_training_imports_tensorflow():
    users = [
        path
        for path in SOURCE
        if re.search(r"^ *(import|from) (tensorflow|keras)", path.read_text(), re.MULTILINE)
    ]
    assert users == [ROOT / "assin_sts" / "training" / "backend.py"]


def test_the_wheel_has_every_package():
    declared = (ROOT / "setup.cfg").read_text().split()
    for path in SOURCE:
        assert "assin_sts." + ".".join(path.parent.relative_to(ROOT).parts).removeprefix(
            "assin_sts."
        ) in [
            *declared,
            "assin_sts.assin_sts",
        ]

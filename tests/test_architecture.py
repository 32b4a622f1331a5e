import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
# A module may import from its own layer and from later ones.
LAYERS = [
    "__main__", "cli", "web", "api",
    "studies", "matching", "training", "models", "features", "embeddings", "corpora", "tables",
    "cluster", "resources", "nearest", "sequences", "cores", "metrics", "text", "quantities", "weights", "atomic",
    "runs", "notices", "data", "__init__", "errors",
]  # fmt: skip


def imported(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (name.name.split(".")[1] for name in node.names if name.name.startswith("assin_sts."))
        elif isinstance(node, ast.ImportFrom) and node.module == "assin_sts":
            yield from (name.name for name in node.names if name.name in LAYERS)
        elif isinstance(node, ast.ImportFrom) and node.module.startswith("assin_sts."):
            yield node.module.split(".")[1]


def test_imports_point_one_way():
    paths = [path for top in ("assin_sts", "features", "embeddings") for path in (ROOT / top).rglob("*.py")]
    assert len(paths) > 50
    for path in paths:
        parts = path.relative_to(ROOT).with_suffix("").parts
        own = parts[1] if parts[0] == "assin_sts" else parts[0]
        own = "api" if own == "__init__" else own  # it names the API for type checkers
        assert all(LAYERS.index(other) >= LAYERS.index(own) for other in imported(path)), path


@pytest.mark.parametrize("command", [["--help"], ["train", "--help"]])
def test_help_loads_nothing_heavy(command):
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "assin_sts", *command], capture_output=True, text=True
    )
    modules = {line.split("|")[-1].strip() for line in run.stderr.splitlines()}
    assert "Usage:" in run.stdout
    assert "click" in modules
    assert not modules & {"numpy", "tensorflow", "nltk", "requests"}

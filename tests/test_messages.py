"""Every message in the source has a sentence, and each reader gets it in its own terms."""

import ast
import pickle
import re
from pathlib import Path
from string import Formatter

import pytest

from assin_sts.errors import AssinError
from assin_sts.messages import COMMAND_LINE, Message, Option, sentences
from tests.builders import ROOT, SOURCE

NODES = [node for path in SOURCE for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))]
MAKERS = ("AssinError", "Message", "notice", "warn")


def fields(sentence):
    return {
        field
        for _, field, _, _ in Formatter().parse(sentence)
        if field and not field.startswith("--")
    }


def test_every_call_gives_the_values_of_its_sentence():
    calls = [
        node
        for node in NODES
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in MAKERS
    ]
    assert len(calls) > 150
    for call in calls:
        code, values = call.args[0], {keyword.arg for keyword in call.keywords}
        assert not isinstance(code, ast.JoinedStr), ast.unparse(call)
        for choice in [code.body, code.orelse] if isinstance(code, ast.IfExp) else [code]:
            if isinstance(choice, ast.Constant):
                assert fields(sentences("en")[choice.value]) <= values or None in values, (
                    ast.unparse(call)
                )


def test_every_sentence_is_used_and_spells_out_no_flag():
    constants = {node.value for node in NODES if isinstance(node, ast.Constant)}
    templates = (ROOT / "assin_sts").rglob("*.html")
    constants |= {
        word
        for path in templates
        for word in re.findall(r'"(\w+)"', path.read_text(encoding="utf-8"))
    }
    assert sentences("en").keys() - constants == set()
    assert [
        code for code, sentence in sentences("en").items() if " --" in sentence.split("`")[0]
    ] == []


def test_each_reader_gets_its_own_name_for_an_option():
    error = AssinError(
        "no_column", path=Path("a.csv"), name="--x", titles="'y'", option=Option("left_columns")
    )
    error = pickle.loads(pickle.dumps(error))
    assert COMMAND_LINE.say(error.message).endswith("choose a column with --left-columns.")
    assert str(error).endswith("choose a column with left_columns=.")
    assert str(error).startswith("a.csv: there is no column '--x'.")
    assert "mode='threshold'" in str(Message("target_needs_threshold_mode"))


@pytest.mark.parametrize(
    ("rows", "expected"), [(1, "Wrote 1 row to x"), (2448, "Wrote 2,448 rows to x")]
)
def test_singular_and_plural(rows, expected):
    assert str(Message("rows_written", rows=rows, path="x")) == expected


def test_a_translation_needs_no_other_values():
    assert all(
        fields(sentence) <= fields(sentences("en")[code])
        for code, sentence in sentences("pt").items()
    )

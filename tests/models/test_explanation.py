import re

import assin_sts
from assin_sts.features.registry import BUILT_IN
from assin_sts.models.architectures import LOADABLE
from tests.builders import ROOT


def differences(a, b):
    return [tuple(vars(one).values()) for one in assin_sts.explain(a, b).differences]


def test_the_words_are_the_users_own():
    text = "O avô é amigo dos pais e viajou"
    for model in ("default", "fast"):
        why = assin_sts.explain(text, "Chove muito", model=model)
        shown = [link.word_a for link in why.aligned] + why.unaligned["text_a"]
        assert sorted(shown) == sorted(text.split())


def test_whole_names_weekdays_and_negations():
    assert differences("São Paulo cresceu", "Em Rio de Janeiro cresceu") == [
        ("name", "São Paulo", "Rio de Janeiro")
    ]
    assert differences("Chega na terça-feira", "Chega no sábado") == [
        ("date", "terça-feira", "sábado")
    ]
    assert differences("a quinta parcela", "a sexta parcela") == [("number", "quinta", "sexta")]
    assert differences("De modo algum aceito", "Aceito") == [("negation", "De modo algum", "")]


def test_the_portuguese_page_names_every_share():
    words = (ROOT / "assin_sts/web/static/words.js").read_text(encoding="utf-8")
    terms = re.findall(r"(\w+): ", words.partition("const TERMS")[2].partition("};")[0])
    assert {*BUILT_IN, *LOADABLE} <= set(terms)

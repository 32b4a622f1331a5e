"""Negation and antonyms."""

import zlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from assin_sts.features.base import FeatureGroup
from assin_sts.text.normalisation import fold, is_content, lemmatise, words
from assin_sts.text.pairs import Pairs
from assin_sts.text.sequences import spread, word_sequences

# English ones too, for SICK; "no" is left out, since in Portuguese it means "in the".
_NEGATORS = frozenset(
    "não nunca jamais nem nenhum nenhuma nenhuns nenhumas ninguém nada sem tampouco "
    "not never nobody nothing none without isn aren doesn".split()
)
_NOT_NEGATING = {
    ("não", "só"),
    ("não", "apenas"),
    ("não", "somente"),
    ("não", "obstante"),
    ("sem", "dúvida"),
}
_SCOPE = 3  # content words after a negator
_CLAUSE_STARTS = frozenset(("que", "se", "mas", "porque", "quando"))
# Dictionary forms without accents. This list is model-written.
_OPPOSITES = """
    abrir/fechar aberto/fechado aceitar/recusar aceitar/rejeitar acender/apagar acertar/errar
    achar/perder admitir/demitir admitir/negar adulto/crianca alegre/triste alto/baixo alta/queda
    amar/odiar amigo/inimigo antes/depois antigo/novo antigo/moderno aparecer/sumir aprovar/reprovar
    aprovar/rejeitar aprovar/vetar aprovado/reprovado aprovado/recusado aprovado/negado
    aprovado/rejeitado aquecer/esfriar atacar/defender ativar/cancelar atras/frente
    atrasado/adiantado aumentar/diminuir aumentar/reduzir aumentar/baixar aumentar/cair
    aumento/queda aumento/reducao avancar/recuar barato/caro bem/mal bom/mau bom/ruim bom/pessimo
    otimo/pessimo otimo/ruim bonito/feio branco/preto cedo/tarde certo/errado correto/errado
    chegar/partir chegada/partida cheio/vazio cima/baixo acima/abaixo claro/escuro colocar/tirar
    colocar/remover adicionar/remover comecar/terminar comecar/acabar comecar/parar comprar/vender
    compra/venda condenar/absolver confirmar/negar confirmar/cancelar confirmar/desmentir
    construir/destruir continuar/parar contratar/cancelar contratar/demitir crescer/cair
    crescer/diminuir credito/debito curto/longo curto/comprido dentro/fora depositar/sacar
    deposito/saque dia/noite direita/esquerda direito/esquerdo doce/amargo doente/saudavel
    dormir/acordar duro/mole empurrar/puxar encher/esvaziar encontrar/perder entrar/sair
    entrada/saida enviar/receber exportar/importar facil/dificil falso/verdadeiro favor/contra
    feliz/triste forte/fraco frio/quente frio/calor ganhar/perder vencer/perder gastar/poupar
    gordo/magro gostar/detestar gostar/odiar adorar/detestar adorar/odiar grande/pequeno grosso/fino
    guerra/paz incluir/excluir inicio/fim interno/externo interior/exterior jovem/velho jovem/idoso
    largo/estreito lembrar/esquecer lento/rapido devagar/depressa lentamente/rapidamente leve/pesado
    limpo/sujo longe/perto lucro/prejuizo maior/menor mais/menos maximo/minimo melhor/pior
    melhorar/piorar molhado/seco morrer/nascer morrer/sobreviver morto/vivo muito/pouco
    negativo/positivo norte/sul leste/oeste novo/velho novo/usado pagar/receber permitir/proibir
    permitido/proibido pobre/rico prender/soltar prender/libertar presente/ausente primeiro/ultimo
    privado/publico receita/despesa rir/chorar sorrir/chorar sentar/levantar subir/descer subir/cair
    subir/baixar sucesso/fracasso superior/inferior verdade/mentira vitoria/derrota culpado/inocente
    concordar/discordar big/small large/small black/white open/close indoors/outdoors inside/outside
    up/down sitting/standing happy/sad empty/full old/young day/night quickly/slowly
"""
COUPLES = [pair.split("/") for pair in _OPPOSITES.split()]
_PREFIXES = ("des", "in", "im", "ir", "i", "anti")
# These look like a prefix and a word, but are not its opposite.
_FALSE_PREFIXED = (
    "inform",
    "import",
    "impress",
    "impos",
    "indic",
    "invest",
    "invent",
    "inscre",
    "intern",
    "descre",
    "descon",
    "descans",
    "desport",
    "despes",
    "despert",
    "desenh",
    "desfil",
    "implant",
)


class _Reading(NamedTuple):
    negators: list[str]
    negated: frozenset[str]  # lemmas within a negator's scope
    lemmas: dict[str, str]  # folded forms and lemmas, each with the word that it came from


@lru_cache(maxsize=1 << 18)
def _forms(word: str) -> tuple[str, ...]:
    """The folded word and its folded lemma. A stop word gives nothing."""
    return (fold(word), fold(lemmatise(word))) if is_content(word) else ()


@lru_cache(maxsize=1 << 14)
def _read(text: str) -> _Reading:
    tokens = words(text)
    negators, negated, scope = [], set(), 0
    lemmas: dict[str, str] = {}
    for place, word in enumerate(tokens):
        english_no = word == "no" and tokens[max(place - 2, 0) : place] in (
            ("there", "is"),
            ("there", "are"),
        )
        if english_no or (word in _NEGATORS and tokens[place : place + 2] not in _NOT_NEGATING):
            negators.append(word)
            scope = _SCOPE
        elif word in _CLAUSE_STARTS and scope < _SCOPE:
            scope = 0
        elif forms := _forms(word):
            lemmas[forms[0]] = lemmas[forms[1]] = word
            if scope:
                negated.add(forms[1])
                scope -= 1
    return _Reading(negators, frozenset(negated), lemmas)


_LISTED = {
    word: [x for pair in COUPLES if word in pair for x in pair if x != word]
    for word in chain(*COUPLES)
}


@lru_cache(maxsize=1 << 18)
def _opposites(form: str) -> tuple[str, ...]:
    """The listed antonyms of a form, and the form without its negating prefix."""
    negates = not form.startswith(_FALSE_PREFIXED) or form.startswith(
        ("impossi", "desconh", "desconf", "descone")
    )
    bare = [
        form[len(p) :]
        for p in _PREFIXES
        if negates and form.startswith(p) and len(form) - len(p) >= 4
    ]
    return *_LISTED.get(form, ()), *bare


def antonyms(a: str, b: str) -> list[tuple[str, str]]:
    return _antonyms(_read(a), _read(b))


def _antonyms(a: _Reading, b: _Reading) -> list[tuple[str, str]]:
    only_a, only_b = a.lemmas.keys() - b.lemmas.keys(), b.lemmas.keys() - a.lemmas.keys()
    found = {(x, y) for x in only_a for y in _opposites(x) if y in only_b}
    found |= {(x, y) for y in only_b for x in _opposites(y) if x in only_a}
    return sorted({(a.lemmas[x], b.lemmas[y]) for x, y in found})


@lru_cache(maxsize=1 << 18)
def _hashes(word: str) -> tuple[bytes, bytes]:
    """The hashes of a word's forms, and the hashes of their antonyms."""
    groups = _forms(word), [other for form in _forms(word) for other in _opposites(form)]
    own, opposed = (
        b"".join(zlib.crc32(form.encode()).to_bytes(4) for form in group) for group in groups
    )
    return own, opposed


def _worth_reading(pairs: Pairs) -> np.ndarray:
    """The rows that may have a negator or two opposites. Most have neither."""
    texts = word_sequences(pairs.texts)
    counts, hashes = texts.counts(), list(map(_hashes, texts.vocabulary))
    by_word = spread([own for own, _ in hashes] + [opposed for _, opposed in hashes])[0]
    forms, opposites = counts @ by_word[: len(hashes)], counts @ by_word[len(hashes) :]
    negators = counts @ np.array(
        [word in _NEGATORS or word == "there" for word in texts.vocabulary], dtype=float
    )
    sides = (pairs.a, pairs.b), (pairs.b, pairs.a)
    return np.flatnonzero(
        sum(negators[a] + forms[a].multiply(opposites[b]).sum(axis=1) for a, b in sides)
    )


def _flipped(a: _Reading, b: _Reading) -> bool:
    """One text has a negator more, and it covers a word that the other text affirms."""
    more, fewer = (a, b) if len(a.negators) > len(b.negators) else (b, a)
    affirmed = fewer.lemmas.keys() - fewer.negated
    return len(more.negators) > len(fewer.negators) and bool(more.negated & affirmed)


class Negation(FeatureGroup):
    name = "negation"
    columns = ("negation_mismatch", "negation_both", "negation_flip", "antonyms", "antonym_negated")
    description = "a negation in one text alone, and words that are opposites"

    def transform(self, pairs: Pairs) -> np.ndarray:
        rows = np.zeros((len(pairs), len(self.columns)))
        for row in _worth_reading(pairs).tolist():
            rows[row] = self._row(
                _read(pairs.texts[pairs.a[row]]), _read(pairs.texts[pairs.b[row]])
            )
        return rows

    @staticmethod
    def _row(a: _Reading, b: _Reading) -> Sequence[bool]:
        mismatch, opposed = bool(a.negators) != bool(b.negators), bool(_antonyms(a, b))
        both = bool(a.negators and b.negators)
        return mismatch, both, _flipped(a, b), opposed and not mismatch, opposed and mismatch

    def differences(self, text_a: str, text_b: str) -> list[tuple[str, str, str]]:
        a, b = _read(text_a), _read(text_b)
        found = [("antonym", x, y) for x, y in _antonyms(a, b)]
        if bool(a.negators) != bool(b.negators) or _flipped(a, b):
            found.insert(0, ("negation", " ".join(a.negators), " ".join(b.negators)))
        return found

"""The ways in which people and programs rewrite a name. Each table has its own habits."""

import random
from collections.abc import Callable

from assin_sts.features.records import lexicon
from assin_sts.matching.tokens import NICKNAMES
from recipes.matcher.things import Thing, invented_word

_RESPELLINGS = [
    ("z", "s"),
    ("s", "z"),
    ("i", "y"),
    ("ll", "l"),
    ("l", "ll"),
    ("t", "th"),
    ("f", "ph"),
    ("v", "w"),
]
_RESPELLINGS += [
    ("ss", "c"),
    ("ch", "x"),
    ("ge", "je"),
    ("t", "tt"),
    ("ei", "e"),
    ("c", "k"),
    ("ou", "o"),
]
_OPTIONAL_PARTS = {"middle", "mother", "link", "activity", "legal", "district", "type", "trade"}
_BANK_FRAMES = [
    "pix recebido {date} {text}",
    "pix enviado - {text}",
    "ted {bank} {code} {text}",
    "pagto boleto {text}",
    "pag*{text}",
    "transf. conta corrente {code} {text}",
    "compra cartao deb {date} {text} {town} br",
    "{text} - nf {code}",
    "credito em conta de {text}",
    "transferencia {way} pelo pix - {text} - {document} - {institution} "
    "({bank}) agencia: {agency} conta: {code}",
    "ted {way} {institution} ag {agency} cc {code} {text}",
    "pix {way} {text} {institution} {code}",
    "liquidacao de cobranca {code} sacado {text}",
]
BANKS = [
    "banco meridional s.a.",
    "banco do vale s.a.",
    "cooperativa de credito serrana",
    "pagleve instituicao de pagamento",
]
_SHORT_NAMES = {name: [short for full, short in NICKNAMES if full == name] for name, _ in NICKNAMES}
_REMARKS = [
    "(matriz)",
    "- inativo",
    "(antigo)",
    "- cliente novo",
    "[revisar]",
    "oferta",
    "un",
    "- cadastro 2",
]


class Habits:
    """How one table writes its names: which changes it makes, and how often."""

    def __init__(
        self, draw: random.Random, strength: float = 1.0, is_statement: bool = True
    ) -> None:
        self._draw = draw
        self._short_forms: dict[str, str] = {}
        self._frames = (
            draw.sample(_BANK_FRAMES, draw.randint(1, 4))
            if draw.random() < 0.35 * strength * is_statement
            else []
        )
        self._frame_rate = draw.choice([0.2, 1, 1])
        self._marriage_rate = draw.choice([0, 0.03, 0.15]) * strength
        self._width = draw.randint(18, 34) if draw.random() < 0.2 * strength else 999
        self._drop_rate = {
            part: draw.choice([0, 0, 0.1, 0.4, 0.9]) * strength for part in sorted(_OPTIONAL_PARTS)
        }
        changes: list[Callable[[list[str]], list[str]]] = [
            self._abbreviate,
            self._abbreviate,
            self._mistype,
            self._mistype,
            self._slip_anywhere,
            self._respell,
            self._drop_links,
            self._drop_word,
            self._initial,
            self._glue,
            self._reorder,
            self._acronym,
            self._remark,
            self._nickname,
        ]
        self._changes = [
            (change, strength * draw.choice([0, 0, 0.03, 0.15, 0.5])) for change in changes
        ]

    def careless(self) -> "Habits":
        """Every text gets a slip, and many lose a word or change their order."""
        self._frames, self._width = [], 999
        self._changes = [
            (self._drop_any_word, 0.4),
            (self._reorder, 0.2),
            (self._slip_anywhere, 0.9),
        ]
        return self

    def mistyping(self) -> "Habits":
        """Texts keep their words, and most get a slip."""
        self._frames, self._width = [], 999
        self._changes = [(self._mistype, 0.5), (self._slip_anywhere, 0.4), (self._drop_links, 0.1)]
        return self

    def keeping_words(self) -> "Habits":
        """Words are shortened or mistyped, and only a long text loses one."""
        changes = (
            self._abbreviate,
            self._mistype,
            self._slip_anywhere,
            self._drop_links,
            self._drop_any_word,
        )
        self._frames, self._width = [], 999
        self._changes = [(change, self._draw.choice([0, 0.1, 0.4, 0.8])) for change in changes]
        return self

    def naming_banks(self) -> "Habits":
        self._frames, self._frame_rate = (
            [self._draw.choice([one for one in _BANK_FRAMES if "institution" in one])],
            1,
        )
        return self

    def _drop_any_word(self, words: list[str]) -> list[str]:
        place = self._draw.randrange(len(words))
        return words[:place] + words[place + 1 :] if len(words) > 5 else words

    def write(self, thing: Thing) -> str:
        parts = [
            words
            for part, words in thing.items()
            if self._draw.random() >= self._drop_rate.get(part, 0)
        ]
        if (
            "father" in thing
            and not thing["relative"]
            and self._draw.random() < self._marriage_rate
        ):
            parts.append(self._draw.choice(sorted(lexicon.SURNAMES)))
        words = " ".join(parts).split() or " ".join(thing.values()).split()
        for change, rate in self._changes:
            if words and self._draw.random() < rate:
                words = change(words) or words
        text, draw = " ".join(words)[: self._width], self._draw
        if not self._frames or draw.random() > self._frame_rate:
            return text
        date, bank = (
            f"{draw.randint(1, 28):02}/{draw.randint(1, 12):02}",
            draw.choice(["001", "237", "341"]),
        )
        code, town = (
            draw.randrange(10 ** draw.randint(3, 8)),
            invented_word(random.Random(draw.randrange(5))),
        )
        document, way = (
            f"***.{draw.randint(100, 999)}.{draw.randint(100, 999)}-**",
            draw.choice(["enviada", "recebida"]),
        )
        more = {
            "institution": draw.choice(BANKS),
            "agency": draw.randrange(9999),
            "document": document,
            "way": way,
        }
        return draw.choice(self._frames).format(
            text=text, date=date, bank=bank, code=code, town=town, **more
        )

    def write_otherwise(self, thing: Thing) -> str:
        """With one or two harmless changes, and no others."""
        draw = self._draw
        dropped = {part for part in ("legal", "link", "district") if draw.random() < 0.6}
        words = " ".join(words for part, words in thing.items() if part not in dropped).split()
        changes = [self._abbreviate] * 3 + [
            self._mistype,
            self._respell,
            self._drop_links,
            self._initial,
            self._glue,
        ]
        for change in draw.sample(changes, draw.choice([0, 1, 1, 2])):
            words = change(words) or words
        return " ".join(words)

    def _one(
        self, words: list[str], change: Callable[[str], str], start: int = 0, end: int | None = None
    ) -> list[str]:
        places = [
            i for i in range(len(words))[start:end] if len(words[i]) > 3 and words[i].isalpha()
        ]
        place = self._draw.choice(places) if places else -1
        return [change(word) if i == place else word for i, word in enumerate(words)]

    def _abbreviate(self, words: list[str]) -> list[str]:
        def short(word: str) -> str:
            cut = word[: self._draw.randint(3, 5)]
            cut = (
                (cut.rstrip("aeiou") if len(cut) > 3 else word[:4])
                if self._draw.random() < 0.85
                else cut
            )
            cut = cut if len(cut) > 2 else word[:4]
            consonants = (
                word[0] + "".join(letter for letter in word[1:] if letter not in "aeiou")[:3]
            )
            return self._short_forms.setdefault(
                word, self._draw.choice([cut, cut, cut, consonants, cut[:3] + word[-1]])
            )

        return [
            short(w) if len(w) > 5 and w.isalpha() and self._draw.random() < 0.55 else w
            for w in words
        ]

    def _mistype(self, words: list[str]) -> list[str]:
        def slip(word: str) -> str:
            i, letter = self._draw.randrange(len(word) - 1), self._draw.choice("aeiorsnmtlc")
            return (
                word[:i]
                + self._draw.choice(
                    [
                        word[i + 1] + word[i],
                        word[i + 1],
                        letter + word[i + 1],
                        letter + word[i : i + 2],
                    ]
                )
                + word[i + 2 :]
            )

        return self._one(words, slip)

    def _slip_anywhere(self, words: list[str]) -> list[str]:
        """A slip of the finger knows nothing of words: it can move a space, or hit a short word."""
        text = " ".join(words)
        i = self._draw.randrange(len(text))
        both = text[i : i + 2]
        changed = self._draw.choice([both[::-1], both[1:], "", self._draw.choice("aeiosr")])
        return (
            words
            if both.strip().isdigit() and self._draw.random() < 0.7
            else (text[:i] + changed + text[i + 2 :]).split()
        )

    def _respell(self, words: list[str]) -> list[str]:
        def other_spelling(word: str) -> str:
            old, new = self._draw.choice(
                [pair for pair in _RESPELLINGS if pair[0] in word] or [("", "")]
            )
            return word.replace(old, new, 1)

        return self._one(words, other_spelling)

    def _drop_links(self, words: list[str]) -> list[str]:
        return [word for word in words if word not in lexicon.STOP or len(word) == 1]

    def _drop_word(self, words: list[str]) -> list[str]:
        return (
            [word for word in self._one(words, lambda _: "", start=1) if word]
            if len(words) > 3
            else words
        )

    def _initial(self, words: list[str]) -> list[str]:
        return self._one(
            words, lambda word: f"{word[0]}.", start=int(self._draw.random() < 0.8), end=-1
        )

    def _glue(self, words: list[str]) -> list[str]:
        start = self._draw.randrange(len(words))
        end = start + self._draw.randint(2, 4)
        return (
            [*words[:start], "".join(words[start:end]), *words[end:]]
            if "".join(words[start:end]).isalpha()
            else words
        )

    def _reorder(self, words: list[str]) -> list[str]:
        cut = self._draw.choice([1, len(words) - 1])
        return (
            [*words[cut:], ",", *words[:cut]]
            if words[cut - 1].isalpha() and words[-1].isalpha()
            else words
        )

    def _acronym(self, words: list[str]) -> list[str]:
        size = self._draw.randint(2, 5)
        initials = "".join(word[0] for word in words[:size] if word not in lexicon.STOP)
        return [initials, *words[size:]] if len(words) > size + 1 and initials.isalpha() else words

    def _remark(self, words: list[str]) -> list[str]:
        return [*words, self._draw.choice(_REMARKS)]

    def _nickname(self, words: list[str]) -> list[str]:
        return [self._draw.choice(_SHORT_NAMES.get(words[0], words[:1])), *words[1:]]

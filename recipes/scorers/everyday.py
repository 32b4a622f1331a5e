"""Generated pairs that teach the default scorer what ASSIN rarely shows.

ASSIN has almost no unrelated pairs, no near copies, no short phrases, and no pair that differs in
one number alone. The labels here are set by rule, on ASSIN's scale of 1 to 5.
"""

import re
from collections.abc import Callable
from itertools import combinations, islice

import numpy as np

from assin_sts.tables import read_table
from assin_sts.text.normalisation import is_content, lemmatise, words
from assin_sts.text.pairs import Pairs
from recipes import DATA
from recipes.chat import as_chat

NEAR_COPY, REWORDING, CONTRADICTION, SAME_TOPIC, UNRELATED = 4.85, 4.5, 2.9, 1.6, 1.0
SAME_REQUEST, SAME_TONE = 3.8, 1.2
_NUMBER_WORDS = "dois três quatro cinco seis sete oito nove dez vinte trinta cem".split()
_MONTHS = (
    "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro"
).split()
_ORDINALS = "primeiro terceiro quinto sexto sétimo oitavo".split()
_MEASURES = [
    "{} ml",
    "{} kg",
    "{}g",
    "{} cm",
    "por {} reais",
    "em {} dias",
    "número {}",
    "{}",
    "às {} horas",
    "AB{}",
]
_OTHER_NEGATORS = ["nunca", "nunca", "jamais", "nem sequer", "em caso algum", "de modo algum"]
# A unit, a larger one of its kind, and their ratio.
_UNITS = [
    ("mg", "g", 1000), ("g", "kg", 1000), ("gramas", "quilos", 1000), ("ml", "litros", 1000),
    ("mm", "cm", 10), ("cm", "m", 100), ("metros", "km", 1000), ("MB", "GB", 1000),
    ("segundos", "minutos", 60), ("minutos", "horas", 60), ("horas", "dias", 24),
    ("dias", "semanas", 7), ("meses", "anos", 12), ("reais", "mil reais", 1000),
]  # fmt: skip
_OTHER_KINDS = [
    ("dias", "meses"),
    ("dias", "anos"),
    ("reais", "euros"),
    ("ml", "mg"),
    ("%", "reais"),
]
_FINITE = re.compile(
    r"\w\w+(ou|aram|eram|iram|ará|arão|ava|avam|eu|iu)|é|são|está|estão|foi|foram|tem|vai|pode|deve"
)

Change = Callable[[str, np.random.Generator], tuple[str, str] | None]


def _negate(text: str, random: np.random.Generator) -> tuple[str, str] | None:
    tokens = text.split()
    verbs = [
        i
        for i, t in enumerate(tokens)
        if _FINITE.fullmatch(t) and lemmatise(t).endswith(("ar", "er", "ir"))
    ]
    if not verbs or {"não", "nunca", "ninguém", "nenhum", "nenhuma"} & set(words(text)):
        return None
    tokens.insert(
        verbs[0] - (verbs[0] > 0 and tokens[verbs[0] - 1] == "se"),
        "não" if random.random() < 0.75 else random.choice(_OTHER_NEGATORS),
    )
    return text, " ".join(tokens)


def _renumber(text: str, random: np.random.Generator) -> tuple[str, str] | None:
    series = [_NUMBER_WORDS, _MONTHS, _ORDINALS]
    found = list(
        re.finditer(rf"\b(\d+|{'|'.join(name for names in series for name in names)})\b", text)
    )
    if not found:
        return None
    old = found[random.integers(len(found))]
    names = next((names for names in series if old[0] in names), None)
    new = (
        random.choice([n for n in names if n != old[0]])
        if names
        else str(int(old[0]) + random.integers(1, 10))
    )
    return text, f"{text[: old.start()]}{new}{text[old.end() :]}"


def _measure(text: str, random: np.random.Generator) -> tuple[str, str]:
    form = f"{text.rstrip('.')} {random.choice(_MEASURES)}"
    first, second = random.choice(
        np.arange(2, 500 if random.random() < 0.5 else 24), 2, replace=False
    )
    return form.replace("{}", str(first)), form.replace("{}", str(second))


def _with_quantities(text: str, random: np.random.Generator, *quantities: str) -> tuple[str, str]:
    tokens, link = text.rstrip(".").split(), random.choice(["de", "com", "por", "em"])
    place = len(tokens) if random.random() < 0.5 else random.integers(1, len(tokens) + 1)
    first, second = (" ".join([*tokens[:place], link, own, *tokens[place:]]) for own in quantities)
    return first, second


def _convert(text: str, random: np.random.Generator) -> tuple[str, str]:
    """One quantity in two units, or in digits and in words."""
    small, large, ratio = _UNITS[random.integers(len(_UNITS))]
    number = int(random.integers(2, 10))
    forms = [
        f"{number * ratio} {small}",
        f"{number} {large}",
        f"{_NUMBER_WORDS[number - 2]} {large}",
    ]
    return _with_quantities(text, random, *random.permutation(forms)[:2])


def _other_unit(text: str, random: np.random.Generator) -> tuple[str, str]:
    choices = [*_UNITS, *_OTHER_KINDS]
    units, number = choices[random.integers(len(choices))][:2], random.choice([2, 5, 12, 30, 250])
    return _with_quantities(text, random, *(f"{number} {unit}" for unit in units))


def _retype(text: str, random: np.random.Generator) -> tuple[str, str] | None:
    """Other punctuation, a lost article or preposition, or a typing error."""
    if random.random() < 0.3:
        text = _measure(text, random)[0]
    tokens, way = text.split(), random.random()
    small = [
        i
        for i, token in enumerate(tokens)
        if token.lower() in ("o", "a", "os", "as", "de", "um", "uma")
    ]
    long = [i for i, token in enumerate(tokens) if len(token) > 6 and token.isalpha()]
    if way < 0.35 and small:
        del tokens[random.choice(small)]
    elif way < 0.6 and long:
        word = tokens[place := random.choice(long)]
        cut = random.integers(2, len(word) - 1)
        tokens[place] = word[:cut] + word[cut + 1 :]
    else:
        tokens[-1] = (
            tokens[-1][:-1] if tokens[-1][-1] in ".!?" else tokens[-1] + random.choice([".", "!"])
        )
    return text, " ".join(tokens)


def _shortened(text: str, random: np.random.Generator) -> str:
    """The text, its opening, or a phrase from inside it."""
    tokens, way = text.split(), random.random()
    starts = [i for i, token in enumerate(tokens) if is_content(token.lower())]
    if way < 0.35 or not starts:
        return text
    start, size = (
        (0, random.integers(4, 10)) if way < 0.7 else (random.choice(starts), random.integers(1, 6))
    )
    kept = tokens[start : start + size]
    while len(kept) > 1 and not is_content(kept[-1].lower()):
        kept.pop()
    return " ".join(kept).rstrip(",")


def topic_pairs(split: str) -> Pairs:
    """Each text of topics.csv with its own rewording, and with the other rewordings of its topic.

    The encoder finds two questions on one topic alike, and without these the head takes them for
    paraphrases.
    """
    rows = [list(map(str, row)) for row in read_table(DATA / "topics.csv").rows if row[1] == split]
    found = [
        (a[2], b[3], REWORDING if a is b else SAME_TOPIC)
        for a in rows
        for b in rows
        if a[0] == b[0]
    ]
    return Pairs.of(*zip(*found, strict=True))


def request_pairs(split: str, seed: int) -> Pairs:
    """requests.csv has each request in four tones.

    Two tones of one request are alike; two requests in one are not.
    """
    rows = [
        list(map(str, row[1:])) for row in read_table(DATA / "requests.csv").rows if row[0] == split
    ]
    found, random = (
        [(a, b, SAME_REQUEST) for row in rows for a, b in combinations(row, 2)],
        np.random.default_rng(seed),
    )
    for number, row in enumerate(rows):
        for tone, other_tone in [
            *((tone, tone) for tone in range(len(row))),
            *combinations(range(len(row)), 2),
        ]:
            other = rows[(number + random.integers(1, len(rows))) % len(rows)]
            found.append((row[tone], other[other_tone], SAME_TONE))
    return Pairs.of(*zip(*found, strict=True))


def everyday_pairs(texts: list[str], size: int, seed: int) -> Pairs:
    """About `size` pairs made from `texts`."""
    random = np.random.default_rng(seed)

    def draw() -> str:
        return _shortened(texts[random.integers(len(texts))], random)

    def unrelated(text: str, _: np.random.Generator) -> tuple[str, str] | None:
        other = draw()
        if random.random() < 0.2:
            text, other = (max(words(side), key=len, default="") for side in (text, other))
        lemmas = [
            {lemmatise(word) for word in words(side) if is_content(word)} for side in (text, other)
        ]
        return None if lemmas[0] & lemmas[1] else (text, other)

    recipes: list[tuple[Change, float, float]] = [
        (_negate, CONTRADICTION, 0.15),
        (_renumber, CONTRADICTION, 0.15),
        (_measure, CONTRADICTION, 0.1),
        (_other_unit, CONTRADICTION, 0.12),
        (_convert, NEAR_COPY, 0.12),
        (lambda text, random: (text, as_chat(text, random)), REWORDING, 0.08),
        (_retype, NEAR_COPY, 0.2),
        (unrelated, UNRELATED, 0.25),
    ]
    rows = []
    for change, label, share in recipes:
        attempts = (change(draw(), random) for _ in range(50 * size))
        made = (pair for pair in attempts if pair and all(pair) and pair[0] != pair[1])
        rows += [(*pair, label) for pair in islice(made, round(share * size))]
    return Pairs.of(*zip(*rows, strict=True))

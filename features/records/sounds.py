"""Keys that are equal for Portuguese words that sound alike, or that differ in number or in gender
alone.
"""

import re

# The rules apply in this order, to all the words at once, each on a line of its own.
_SOUND = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in [
        ("y", "i"),
        ("w", "v"),
        ("ph", "f"),
        ("th", "t"),
        ("chr", "cr"),
        ("s?ch|sh", "x"),
        ("(?<![ln])h", ""),
        ("[sx]?c(?=[ei])|z", "s"),
        ("qu(?=[ei])|[cq]", "k"),
        ("g(?=[ei])", "j"),
        ("[kp](?=t)", ""),
        (r"([a-z])\1", r"\1"),
        ("m(?![aeiou])", "n"),
        ("(?<=[aeo])i(?=[aorx])", ""),
        ("(?<=[aou])e(?=s$)", "i"),
        ("oel", "uel"),
    ]
]
_SINGULAR = re.compile(
    r"(?<=[a-z]{2})(oes|aes|ais|eis|ois|ns|(?<=[rz])es|(?<=[a-z][aeiou])s)$", re.MULTILINE
)
_SINGULAR_ENDINGS = {"oes": "ao", "aes": "ao", "ais": "al", "eis": "el", "ois": "ol", "ns": "m"}
_GENDER_ENDING = re.compile(r"(?<=[a-z]{3})[oa]$", re.MULTILINE)


def sound_keys(words: list[str]) -> list[str]:
    """`luiz` and `luis` get one key, and so do `paraty` and `parati`."""
    lines = "\n".join(words)
    for pattern, replacement in _SOUND:
        lines = pattern.sub(replacement, lines)
    return lines.split("\n")[: len(words)]


def singulars(words: list[str]) -> list[str]:
    lines = _SINGULAR.sub(lambda ending: _SINGULAR_ENDINGS.get(ending[0], ""), "\n".join(words))
    return lines.split("\n")[: len(words)]


def genderless(singular_words: list[str]) -> list[str]:
    """`paulo` and `paula` get one key, and so do `professor` and `professora`."""
    return _GENDER_ENDING.sub("", "\n".join(singular_words)).split("\n")[: len(singular_words)]

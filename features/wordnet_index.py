"""A compact index of the Portuguese wordnet, built once, that holds all the three measures need.

NLTK's definitions are followed exactly, its quirks too: a root is simulated above every part of
speech but nouns, and Wu-Palmer's subsumer is the common hypernym with the greatest *minimum* depth,
with ties going to the synset itself and then to the first name.
"""

from collections import defaultdict
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from assin_sts.errors import AssinError
from assin_sts.features.base import State, pack_words
from assin_sts.resources.catalogue import entry_named
from assin_sts.resources.home import checksum, digest, home, locked
from assin_sts.resources.locate import obtain
from assin_sts.runtime.atomic import staged
from assin_sts.runtime.notices import notice

_PARTS = "nvasr"  # NLTK counts satellite adjectives, s, as a part of speech of their own


def wordnet_index(with_phrases: bool = False) -> State:
    """Lemmas of several words, such as `fim de semana`, are in the index only `with_phrases`."""
    paths = obtain(entry_named("wordnet"))
    path = (
        home()
        / "wordnet"
        / f"{digest(1 + with_phrases, [checksum(file) for file in paths])}.safetensors"
    )
    with locked(path):
        if not path.exists():
            notice("indexing_wordnet")
            try:
                index = _build(paths[:4], paths[4:8], paths[8], with_phrases)
            except (ValueError, LookupError, RecursionError):
                raise AssinError("wordnet_damaged", folder=paths[0].parent.parent) from None
            with staged(path) as draft:
                save_file(index, draft)
    return load_file(path)


def _read_fields(path: Path) -> list[list[str]]:
    lines = path.read_text(encoding="utf-8").splitlines()
    return [line.partition("|")[0].split() for line in lines if line and not line.startswith(" ")]


def _synsets(data: list[Path], indexes: list[Path]) -> tuple[dict[str, str], dict[str, list[str]]]:
    """NLTK's name and the hypernyms of each synset, by its OMW key, such as `02084071-n`."""
    names, hypernyms = {}, {}
    for data_path, index_path, part in zip(data, indexes, "nvar", strict=True):
        senses = {fields[0]: fields[-int(fields[2]) :] for fields in _read_fields(index_path)}
        for fields in _read_fields(data_path):
            key, head = f"{fields[0]}-{part}", fields[4].lower().partition("(")[0]
            names[key] = f"{head}.{fields[2]}.{senses[head].index(fields[0]) + 1:02d}"
            start = 5 + 2 * int(fields[3], 16)
            pointers = range(start, start + 4 * int(fields[start - 1]), 4)
            hypernyms[key] = [
                f"{fields[i + 1]}-{part}" for i in pointers if fields[i] in ("@", "@i")
            ]
    return names, hypernyms


def read_lemmas(path: Path, with_phrases: bool) -> dict[str, set[str]]:
    lemmas = defaultdict(set)
    for line in path.read_text(encoding="utf-8").splitlines():
        fields = line.strip().split("\t")
        if (
            len(fields) > 2
            and fields[1].endswith("lemma")
            and (with_phrases or " " not in fields[-1].strip())
        ):
            lemmas[fields[-1].strip().lower()].add(fields[0].replace("-s", "-a"))
    return lemmas


def antonym_couples() -> set[tuple[str, str]]:
    """Words of two opposed synsets, in alphabetical order, unless they also share a synset."""
    paths, members = obtain(entry_named("wordnet")), defaultdict(list)
    senses = read_lemmas(paths[8], with_phrases=False)
    for word, synsets in senses.items():
        for synset in synsets:
            members[synset].append(word)
    opposed = [
        (f"{fields[0]}-{part}", f"{fields[place + 1]}-{part}")
        for path, part in zip(paths[:4], "nvar", strict=True)
        for fields in _read_fields(path)
        for place, field in enumerate(fields)
        if field == "!"
    ]
    couples = (
        couple for first, second in opposed for couple in product(members[first], members[second])
    )
    return {(a, b) for a, b in couples if a < b and not senses[a] & senses[b]}


def _build(data: list[Path], indexes: list[Path], portuguese: Path, with_phrases: bool) -> State:
    names, hypernyms = _synsets(data, indexes)
    lemmas = read_lemmas(portuguese, with_phrases)
    parts = {key: name.rsplit(".", 2)[1] for key, name in names.items()}
    for part in _PARTS[1:]:
        names[part], hypernyms[part], parts[part] = "*ROOT*", [], part

    @cache
    def depths(key: str) -> tuple[int, int]:
        above = [depths(other) for other in hypernyms[key]]
        return (1 + min(d for d, _ in above), 1 + max(d for _, d in above)) if above else (0, 0)

    @cache
    def real_ancestors(key: str) -> dict[str, int]:
        steps = {key: 0}
        for other in hypernyms[key]:
            for ancestor, distance in real_ancestors(other).items():
                steps[ancestor] = min(steps.get(ancestor, distance + 1), distance + 1)
        return steps

    @cache
    def ancestors(key: str) -> dict[str, int]:
        steps = real_ancestors(key)
        return steps if parts[key] in ("n", key) else {**steps, parts[key]: max(steps.values()) + 1}

    used = sorted(set().union(*lemmas.values()))
    # Numbered so that, of the common ancestors, Wu-Palmer's has the highest number.
    ordered = sorted(
        {a for key in used for a in ancestors(key)}, key=lambda a: (-depths(a)[0], names[a], a)
    )
    numbers = {key: number for number, key in enumerate(reversed(ordered))}
    rows = {key: row for row, key in enumerate(used)}
    links = np.array(
        [
            (
                numbers[above],
                steps,
                min(ancestors(key)[top] + d for top, d in ancestors(above).items()),
            )
            for key in used
            for above, steps in ancestors(key).items()
        ]
    )
    deepest = dict.fromkeys(_PARTS, 0)
    for key, part in parts.items():
        deepest[part] = max(deepest[part], depths(key)[1] + (part != "n"))
    return {
        "words": pack_words(list(lemmas)),
        "word_starts": np.cumsum([0, *map(len, lemmas.values())], dtype=np.int32),
        "word_synsets": np.array(
            [rows[key] for keys in lemmas.values() for key in sorted(keys)], np.int32
        ),
        "synset_starts": np.cumsum([0, *(len(ancestors(key)) for key in used)], dtype=np.int32),
        "synset_taxonomy_depth": np.array([deepest[parts[key]] for key in used], np.uint8),
        "link_ancestor": links[:, 0].astype(np.int32),
        "link_steps": links[:, 1].astype(np.uint8),  # straight up
        "link_length": links[:, 2].astype(np.uint8),  # by the shortest path, which may pass above
        # Minimum and maximum.
        "ancestor_depths": np.array([depths(key) for key in numbers], np.uint8),
    }

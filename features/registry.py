"""Feature groups by name: those of the product, those that other packages declare, and those that a
user gives.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, TypeAlias

from assin_sts.errors import AssinError, unknown_name
from assin_sts.features.base import FeatureGroup
from assin_sts.features.given import IN_FILE, GivenGroup

PAPER = ("lexical", "wordnet", "embedding", "centrality", "neighbours")
RECORDS = ("abbreviations", "sounds", "boilerplate", "labelled_numbers", "contrasts")
DIRECTIONAL = ("direction", "hypernyms")
FAMILIES = ("strings", "translation", "vectors", "relations", "syntax")
# Each is the one `FeatureGroup` with that name in the module of that name.
BUILT_IN = (
    *PAPER,
    *("negation", "numbers", "names", "overlap", "alignment", "pagerank", "contextual"),
    *RECORDS,
    *("phrases", "edits", "quick_overlap", "familiarity", "polarity", "changes", "denial"),
    *FAMILIES,
    *DIRECTIONAL,
)
# The symmetric groups that run no transformer. A later group does not join them.
CLASSIC = tuple(name for name in BUILT_IN[: BUILT_IN.index("syntax") + 1] if name != "contextual")
SETS = ("paper", "records", "classic", "all", "none")
# Names in one text with commas; or a list of names, classes, instances and functions.
Features: TypeAlias = Any


def _plugins() -> dict[str, Any]:
    from importlib.metadata import entry_points

    return {point.name: point for point in entry_points(group="assin_sts.features")}


def group_names() -> list[str]:
    return [*BUILT_IN, *sorted(_plugins().keys() - {*BUILT_IN, *SETS})]


def _built_in(name: str) -> type[FeatureGroup]:
    module = import_module(f"assin_sts.features.groups.{name}")
    return next(item for item in vars(module).values() if _is_group(item, name))


def group_class(name: str) -> type[FeatureGroup]:
    if name not in BUILT_IN and name not in group_names():
        raise unknown_name("unknown_group", name, [*group_names(), *SETS])
    return _built_in(name) if name in BUILT_IN else _plugin(name)


def _plugin(name: str) -> type[FeatureGroup]:
    point = _plugins()[name]
    try:
        plugin = point.load()
    except Exception as error:
        raise AssinError(
            "group_fails_to_load", name=name, source=point.value, error=repr(error)
        ) from error
    if not _is_group(plugin, name) or not getattr(plugin, "columns", None):
        raise AssinError("not_a_group", source=point.value, name=name)
    return plugin


def make_group(name: str, provider: Any = None) -> FeatureGroup:
    return name.make(provider) if isinstance(name, GivenGroup) else group_class(name)(provider)


def traits_of(name: str) -> Any:
    """Something that has the group's `columns`, `directional` and needs."""
    return make_group(name) if isinstance(name, GivenGroup) else group_class(name)


def is_built_in(group: FeatureGroup) -> bool:
    """Any other code can change without our knowing."""
    return type(group).__module__.startswith("assin_sts.features.groups.")


def _is_group(item: object, name: str) -> bool:
    return (
        isinstance(item, type)
        and issubclass(item, FeatureGroup)
        and getattr(item, "name", "") == name
    )


def split_features(written: Features) -> list[str]:
    """Names in lower case, and a `GivenGroup` for anything else."""
    found: list[str] = []
    for entry in (
        written if isinstance(written, Iterable) and not isinstance(written, str) else [written]
    ):
        entry = os.fspath(entry) if isinstance(entry, os.PathLike) else entry
        if isinstance(entry, GivenGroup):
            found.append(entry)
        elif not isinstance(entry, str) or (
            (whole := IN_FILE.fullmatch(entry)) and Path(whole[1]).is_file()
        ):
            found.append(GivenGroup(entry))
        else:
            parts = filter(None, map(str.strip, entry.split(",")))
            found += [
                GivenGroup(part) if IN_FILE.fullmatch(part) else part.lower() for part in parts
            ]
    return found


def parse_groups(written: Features, directional: bool = False) -> tuple[str, ...]:
    """The groups that a value of --features names, in a fixed order.

    `all` has the directional ones only if asked. It leaves out `syntax`, which needs an extra.
    """
    asked = split_features(written)
    given = [name for name in asked if isinstance(name, GivenGroup)]
    asked = [name for name in asked if not isinstance(name, GivenGroup)]
    if (asked == ["none"] or (not asked and not isinstance(written, str))) and not given:
        return ()
    if not (asked or given) or "none" in asked:
        raise AssinError("groups_or_none")
    names = group_names()
    every = (
        [
            name
            for name in names
            if name != "syntax" and (directional or not group_class(name).directional)
        ]
        if "all" in asked
        else []
    )
    sets = {"paper": PAPER, "records": RECORDS, "classic": CLASSIC, "all": every}
    chosen = {name for item in asked for name in sets.get(item, [item])}
    for name in sorted(chosen):
        group_class(name)
    given = [
        name
        for i, name in enumerate(given)
        if not any(name.source == other.source for other in given[:i])
    ]
    if repeated := [name for name in given if name in chosen or given.count(name) > 1]:
        raise AssinError("repeated_group", name=repeated[0])
    return (*(name for name in names if name in chosen), *given)


def recorded_groups(
    layout: Mapping[str, Sequence[str]], given: Sequence[str], folder: Path
) -> list[str]:
    """The groups of a saved model. It records their names and columns, and never a file to run."""
    by_name: dict[str, str] = {name: name for name in given if isinstance(name, GivenGroup)}
    groups = []
    for name, columns in layout.items():
        if name in by_name:
            groups.append(by_name[name])
        elif name in BUILT_IN and list(_built_in(name).columns) == columns:
            groups.append(name)
        elif name in _plugins():  # the product may have taken its name since the model was saved
            groups.append(GivenGroup(_plugin(name)) if name in (*BUILT_IN, *SETS) else name)
        else:
            raise AssinError("group_missing", folder=folder, name=name)
    return groups

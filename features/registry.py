"""Feature groups by name: those of the product, and those that other packages declare."""

from importlib import import_module
from importlib.metadata import EntryPoint, entry_points

from assin_sts.errors import AssinError, unknown_name
from assin_sts.features.base import FeatureGroup

PAPER = ("lexical", "wordnet", "embedding", "centrality", "neighbours")
RECORDS = ("abbreviations", "sounds", "boilerplate", "labelled_numbers", "contrasts")
_FURTHER = ("negation", "numbers", "names", "overlap", "alignment", "pagerank", "contextual")
# Each is the one `FeatureGroup` with that name in the module of that name.
BUILT_IN = (*PAPER, *_FURTHER, *RECORDS, "phrases")
_SETS = ("paper", "records", "all", "none")


def _plugins() -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group="assin_sts.features")}


def group_names() -> list[str]:
    return [*BUILT_IN, *sorted(_plugins().keys() - {*BUILT_IN, *_SETS})]


def group_class(name: str) -> type[FeatureGroup]:
    if name in BUILT_IN:
        module = import_module(f"assin_sts.features.groups.{name}")
        return next(item for item in vars(module).values() if _is_group(item, name))
    point = _plugins().get(name)
    if point is None:
        raise unknown_name("unknown_group", name, [*group_names(), *_SETS])
    try:
        plugin = point.load()
    except Exception as error:
        raise AssinError("group_fails_to_load", name=name, source=point.value, error=repr(error)) from error
    if not _is_group(plugin, name) or not getattr(plugin, "columns", None):
        raise AssinError("not_a_group", source=point.value, name=name)
    return plugin


def _is_group(item: object, name: str) -> bool:
    return isinstance(item, type) and issubclass(item, FeatureGroup) and getattr(item, "name", "") == name


def parse_groups(written: str) -> tuple[str, ...]:
    """The groups that a value of --features names, in a fixed order."""
    asked = [name.strip().lower() for name in written.split(",") if name.strip()]
    if asked == ["none"]:
        return ()
    if not asked or "none" in asked:
        raise AssinError("groups_or_none")
    names = group_names()
    sets = {"paper": PAPER, "records": RECORDS, "all": names}
    chosen = {name for item in asked for name in sets.get(item, [item])}
    for name in sorted(chosen):
        group_class(name)
    return tuple(name for name in names if name in chosen)

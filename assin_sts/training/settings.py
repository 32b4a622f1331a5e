"""What the user asks of a training run, with each architecture's defaults filled in."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from assin_sts.embeddings.encoders.files import DEFAULT_ENCODER
from assin_sts.embeddings.lookup import LOOKUP_VERSION
from assin_sts.errors import AssinError, unknown_name
from assin_sts.features.registry import group_class, parse_groups
from assin_sts.messages import Option
from assin_sts.models.architectures import ARCHITECTURES, network_class
from assin_sts.models.architectures.network import Network
from assin_sts.models.folder import MODES

_THRESHOLD_CHOICES = {"distance": ("manhattan", "euclidean", "minkowski"), "negatives": ("random", "near")}


@dataclass(frozen=True)
class Settings:
    architecture: str
    mode: str
    features: tuple[str, ...]
    embeddings: str
    encoder: str
    epochs: int
    patience: int
    tune: bool
    seed: int = 0
    ignore_case: bool = False
    graph_includes_test: bool = False
    lookup_version: int = LOOKUP_VERSION  # a study goes on with the version that it began with
    # Only threshold mode reads these.
    distance: str = "minkowski"
    cut: float | None = None
    negatives: str = "random"


def choose_settings(architecture: str | None = None, mode: str = "regression", **options: Any) -> Settings:
    """`options` are fields of `Settings`, with `features` as the user wrote it. None takes the default."""
    asked = {name: value for name, value in options.items() if value is not None}
    architecture = architecture or ("encoder" if mode == "threshold" and "embeddings" not in asked else "bilstm")
    if architecture not in ARCHITECTURES:
        raise unknown_name("unknown_architecture", architecture, ARCHITECTURES)
    network = network_class(architecture)
    _check_mode(network, mode, asked)
    _check_training(network, asked)

    chosen: dict[str, Any] = {**network.defaults[mode]._asdict(), "encoder": DEFAULT_ENCODER, **asked}
    groups = parse_groups(chosen["features"])
    if asked.get("ignore_case") and "features" not in asked:
        groups = tuple(group for group in groups if group != "names")  # that group finds names by their capitals
    needs = {*network.needs, *(need for group in groups for need in group_class(group)._needs)}
    if "embeddings" in asked and "vectors" not in needs:
        raise AssinError("vectors_unused")
    if asked.get("ignore_case") and "encoder" not in needs and not network.takes_teacher:
        raise AssinError("ignore_case_unused")
    chosen["features"] = groups
    return Settings(architecture, mode, **chosen)


def architectures_where(condition: Callable[[type[Network]], bool]) -> list[str]:
    return [name for name in ARCHITECTURES if condition(network_class(name))]


def _check_mode(network: type[Network], mode: str, asked: dict[str, Any]) -> None:
    if mode not in MODES:
        raise unknown_name("unknown_mode", mode, MODES)
    if mode not in network.defaults:
        others = architectures_where(lambda other: mode in other.defaults)
        raise AssinError("no_threshold_mode", name=network.name, others=others)
    if mode != "threshold" and (misplaced := sorted(asked.keys() & {"cut", *_THRESHOLD_CHOICES})):
        raise AssinError("needs_threshold_mode", option=Option(misplaced[0]))
    for name, choices in _THRESHOLD_CHOICES.items():
        if name in asked and asked[name] not in choices:
            raise unknown_name("unknown_choice", asked[name], choices)


def _check_training(network: type[Network], asked: dict[str, Any]) -> None:
    if asked.get("epochs", 1) < 1 or min(asked.get("seed", 0), asked.get("patience", 0)) < 0:
        raise AssinError("epochs_or_seed")
    if "tune" in asked and asked["tune"] not in network.tune_choices:
        others = architectures_where(lambda other: asked["tune"] in other.tune_choices)
        raise AssinError("always_frozen" if asked["tune"] else "always_tuned", name=network.name, others=others)

"""What the user asks of a training run, with each architecture's defaults filled in."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from assin_sts.corpora.datasets import TASKS
from assin_sts.embeddings.encoders.files import DEFAULT_CROSS_ENCODER
from assin_sts.embeddings.lookup import LOOKUP_VERSION
from assin_sts.errors import AssinError, unknown_name
from assin_sts.features.registry import parse_groups, traits_of
from assin_sts.messages import Option
from assin_sts.models.architectures import ARCHITECTURES, network_class
from assin_sts.models.architectures.network import Network
from assin_sts.models.folder import MODES

_THRESHOLD_CHOICES = {
    "distance": ("manhattan", "euclidean", "minkowski"),
    "negatives": ("random", "near"),
}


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
    learning_rate: float
    batch_size: int
    units: int
    dropout: float
    seed: int = 0
    seeds: int = 1  # runs that are averaged
    cross_encoder: str | None = None  # an ensemble's, if it does not start from `encoder`
    ignore_case: bool = False
    graph_includes_test: bool = False
    lookup_version: int = LOOKUP_VERSION  # a study goes on with the version that it began with
    # Only threshold mode reads these.
    distance: str = "minkowski"
    cut: float | None = None
    negatives: str = "random"


def choose_settings(
    architecture: str | None = None,
    mode: str = "regression",
    task: str = "similarity",
    **options: Any,
) -> Settings:
    """`options` are fields of `Settings`, with `features` as the user wrote it.

    None takes the default.
    """
    asked = {name: value for name, value in options.items() if value is not None}
    mode = _mode_of(task, mode)
    architecture = architecture or (
        "encoder" if mode == "threshold" and "embeddings" not in asked else "bilstm"
    )
    if architecture not in ARCHITECTURES:
        raise unknown_name("unknown_architecture", architecture, ARCHITECTURES)
    network = network_class(architecture)
    _check_mode(network, mode, asked)
    _check_training(network, asked)

    chosen: dict[str, Any] = network.defaults[mode]._asdict() | asked
    if "cross_encoder" in network.needs and "encoder" not in asked:
        chosen.setdefault("cross_encoder", DEFAULT_CROSS_ENCODER)
    groups = parse_groups(chosen["features"], directional=mode == "entailment")
    _check_learning(network, mode, chosen, asked)
    if mode != "entailment" and (
        directed := [group for group in groups if traits_of(group).directional]
    ):
        raise AssinError("group_has_direction", name=directed[0])
    if asked.get("ignore_case") and "features" not in asked:
        # That group finds names by their capitals.
        groups = tuple(group for group in groups if group != "names")
    needs = {*network.needs, *(need for group in groups for need in traits_of(group).needs)}
    if not (groups or network.needs):
        raise AssinError("needs_features", name=network.name)
    if "embeddings" in asked and "vectors" not in needs:
        raise AssinError("vectors_unused")
    if asked.get("ignore_case") and "encoder" not in needs and not network.takes_teacher:
        raise AssinError("ignore_case_unused")
    chosen["features"] = groups
    return Settings(architecture, mode, **chosen)


def architectures_where(condition: Callable[[type[Network]], bool]) -> list[str]:
    return [name for name in ARCHITECTURES if condition(network_class(name))]


def _mode_of(task: str, mode: str) -> str:
    """A similarity model is in regression mode or in threshold mode.

    An entailment model has a mode of that name.
    """
    if task not in TASKS:
        raise unknown_name("unknown_choice", task, TASKS)
    if task == "entailment" and mode == "threshold":
        raise AssinError("entailment_has_no_threshold")
    return task if task == "entailment" else mode


def _check_learning(
    network: type[Network], mode: str, chosen: dict[str, Any], asked: dict[str, Any]
) -> None:
    limits = {
        "learning_rate": 0 < chosen["learning_rate"] <= 1,
        "batch_size": chosen["batch_size"] in range(2, 100_001),
        "units": chosen["units"] in range(1, 4097),
        "dropout": 0 <= chosen["dropout"] < 1,
    }
    for name, is_within in limits.items():
        if not is_within:
            raise AssinError("learning_option_range", option=Option(name), value=chosen[name])
        if (
            name in asked
            and "encoder" in network.needs
            and mode != "threshold"
            and not chosen["tune"]
        ):
            raise AssinError("learning_option_unused", option=Option(name))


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
    if asked.get("seeds", 1) < 1:
        raise AssinError("too_few_seeds")
    unused = {*network.unused_options, *{"cross_encoder"}.difference(network.needs)}
    if misplaced := sorted(asked.keys() & unused):
        raise AssinError("option_unused", option=Option(misplaced[0]), name=network.name)
    if "tune" in asked and asked["tune"] not in network.tune_choices:
        others = architectures_where(lambda other: asked["tune"] in other.tune_choices)
        raise AssinError(
            "always_frozen" if asked["tune"] else "always_tuned", name=network.name, others=others
        )

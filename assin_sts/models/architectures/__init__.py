"""The registry of architectures.

It imports nothing heavy, because the command line reads the names from it.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from assin_sts.models.architectures.network import Network

# Each name is also a module of this package, which holds the `Network` subclass that is named here.
ARCHITECTURES = {
    "bilstm": "BiLstm",
    "fast": "Fast",
    "encoder": "Encoder",
    "cross": "Cross",
    "ensemble": "Ensemble",
    "trees": "Trees",
}
# A model folder may also name this one, which only the rebuild of the shipped `fast` scorer trains.
LOADABLE = ARCHITECTURES | {"instant": "Instant"}


def network_class(name: str) -> type["Network"]:
    return getattr(import_module(f"{__name__}.{name}"), LOADABLE[name])

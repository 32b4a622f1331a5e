"""How alike two Portuguese texts are, why, and how sure the answer is.

The names in `__all__`, here and in `assin_sts.features`, are the public Python interface: see docs/python.md.
Every other module is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from assin_sts.errors import AssinError

if TYPE_CHECKING:
    from assin_sts.api.functions import Scorer, dedupe, explain, load, match, score, train
    from assin_sts.api.transformer import PairFeatures

__version__ = "0.1.0"
__all__ = [
    "AssinError",
    "PairFeatures",
    "Scorer",
    "__version__",
    "dedupe",
    "explain",
    "load",
    "match",
    "score",
    "train",
]


def __getattr__(name: str) -> Any:
    """Imported on first use, so that the command line starts quickly."""
    if name not in __all__:
        raise AttributeError(f"module 'assin_sts' has no attribute '{name}'")
    return getattr(import_module(f"assin_sts.api.{'transformer' if name == 'PairFeatures' else 'functions'}"), name)


def __dir__() -> list[str]:
    return __all__

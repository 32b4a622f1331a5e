"""How alike two Portuguese texts are, why, and how sure the answer is.

The names in `__all__`, here and in `assin_sts.features`, are the public Python interface: see
docs/python.md. Every other module is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from assin_sts.api.functions import explain, score, search
    from assin_sts.api.matching import Matcher, dedupe, match
    from assin_sts.api.research import ablate, compare, diagnose, evaluate, train
    from assin_sts.api.scorer import Scorer, load
    from assin_sts.api.transformer import PairFeatures
    from assin_sts.errors import AssinError

__version__ = "0.6.0"
__all__ = [
    "AssinError",
    "Matcher",
    "PairFeatures",
    "Scorer",
    "__version__",
    "ablate",
    "compare",
    "dedupe",
    "diagnose",
    "evaluate",
    "explain",
    "load",
    "match",
    "score",
    "search",
    "train",
]
_MODULES = dict.fromkeys(["ablate", "compare", "diagnose", "evaluate", "train"], "research")
_MODULES |= dict.fromkeys(["Matcher", "dedupe", "match"], "matching")
_MODULES |= {"Scorer": "scorer", "load": "scorer", "PairFeatures": "transformer"}


def __getattr__(name: str) -> Any:
    """Imported on first use, so that the command line starts quickly."""
    if name not in __all__:
        raise AttributeError(f"module 'assin_sts' has no attribute '{name}'")
    module = "errors" if name == "AssinError" else f"api.{_MODULES.get(name, 'functions')}"
    return getattr(import_module(f"assin_sts.{module}"), name)


def __dir__() -> list[str]:
    return __all__

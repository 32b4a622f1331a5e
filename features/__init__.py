"""Feature groups. To add your own, subclass `FeatureGroup`: see docs/features.md."""

from assin_sts.features.base import FeatureGroup
from assin_sts.features.parses import parse
from assin_sts.text.normalisation import lemmatise, words

__all__ = ["FeatureGroup", "lemmatise", "parse", "words"]

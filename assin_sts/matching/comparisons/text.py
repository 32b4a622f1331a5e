"""Columns of text. The network in `matching/scoring` weighs all of them together."""

import re
from collections.abc import Sequence

from assin_sts.features.records import lexicon
from assin_sts.features.records.tokens import tokens_of
from assin_sts.matching.comparisons.base import Comparison, share_of


class TextComparison(Comparison):
    kind, label = "text", "kind_text"

    @classmethod
    def recognises(cls, name: str, cells: Sequence[str]) -> bool:
        return True


class NameComparison(TextComparison):
    """People's names, in which `Mª` is Maria and `Fº` is Filho."""

    kind, label = "name", "kind_name"

    @classmethod
    def recognises(cls, name: str, cells: Sequence[str]) -> bool:
        return share_of(cells, lambda cell: not lexicon.GIVEN_NAMES.isdisjoint(tokens_of(cell)[:1])) > 0.5


class AddressComparison(TextComparison):
    """Addresses, in which `R.` is Rua and `Lt` is Lote."""

    kind, label = "address", "kind_address"

    @classmethod
    def recognises(cls, name: str, cells: Sequence[str]) -> bool:
        streets = share_of(cells, lambda cell: not lexicon.STREET_TYPES.isdisjoint(tokens_of(cell, cls.kind)[:1]))
        return streets > 0.5 or bool(re.search(r"endereco|logradouro|morada|\baddr(ess)?\b|^rua$|street", name))

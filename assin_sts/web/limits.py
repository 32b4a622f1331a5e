"""Refuse a request that would need too much memory, before it is parsed or worked on."""

import heapq
import re
from itertools import islice
from typing import Any

from assin_sts.errors import AssinError
from assin_sts.web.schemas import MAX_PAIRS

# A pair has two keys, two texts and two commas.
MAX_TOKENS = {"/score": 6 * MAX_PAIRS + 10, "/explain": 100, "/match": 10_000_000}
_TOKEN = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|,', re.DOTALL)
_OUR_COLUMNS = 330  # bytes in a row of the answer, with its reason
_CELL = 8  # bytes around a key and its value


def has_too_many_tokens(body: bytearray, limit: int) -> bool:
    """Count the strings and commas of a JSON text.

    Parsing takes some hundred bytes for each of them.
    """
    if body.count(b",") + body.count(b'"') // 2 <= limit:
        return False
    return next(islice(_TOKEN.finditer(body), limit, None), None) is not None


def check_answer_size(left: list[Any], right: list[Any], top: int, megabytes: int) -> None:
    """Any left row may get the longest right rows, and each text is in the answer twice."""

    def sizes(rows: list[Any]) -> list[int]:
        return [
            2 * (len(row) if isinstance(row, str) else sum(len(str(v)) for v in row.values()))
            for row in rows
        ]

    keys = sum(
        len(key) + _CELL
        for rows in (left, right)
        for key in {k for r in rows if isinstance(r, dict) for k in r}
    )
    candidates = heapq.nlargest(top, sizes(right))
    size = len(candidates) * (sum(sizes(left)) + len(left) * (keys + _OUR_COLUMNS)) + len(
        left
    ) * sum(candidates)
    if max(size, len(right) * keys) > megabytes << 20:
        raise AssinError(
            "answer_too_large", megabytes=max(size, len(right) * keys) >> 20, limit=megabytes
        )

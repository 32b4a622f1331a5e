"""What the routes take and give."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from assin_sts.text.normalisation import MAX_CHARACTERS

MAX_PAIRS = 10_000
MAX_ROWS = 100_000
MAX_TOP = 100
Text = Annotated[str, Field(max_length=MAX_CHARACTERS)]
TableRows = Annotated[list[Text] | list[dict[str, Any]], Field(min_length=1, max_length=MAX_ROWS)]


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Pair(Request):
    text_a: Text
    text_b: Text


class Batch(Request):
    pairs: list[Pair] = Field(max_length=MAX_PAIRS)


class Score(BaseModel):
    score: float | None


class Verdict(BaseModel):
    """From a model in threshold mode."""

    distance: float | None
    similar: int | None
    accuracy: float | None
    probability: float | None


class Scores(BaseModel):
    results: list[Score | Verdict]


class Tables(Request):
    """Each table is a list of texts, or of objects. The options are those of `assin-sts match`."""

    left: TableRows
    right: TableRows
    left_columns: list[str] = []
    right_columns: list[str] = []
    require_equal: list[str] = []
    ignore_words: list[str] = []
    top: int = Field(3, ge=1, le=MAX_TOP)
    one_to_one: bool = False
    match_at: float | None = None
    review_at: float | None = None


class Matches(BaseModel):
    rows: list[dict[str, Any]]
    notices: list[str]


class Review(Request):
    """`reviewed` holds 1 or 0 for some rows of the result, counted from 0."""

    reviewed: dict[int, Literal[0, 1]] = {}
    format: Literal["xlsx", "csv", "tsv", "parquet", "jsonl"] = "xlsx"


class Health(BaseModel):
    status: Literal["ok"]
    version: str
    mode: str
    scale: tuple[float, float]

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


class Entailment(BaseModel):
    """From an entailment model."""

    entailment: str | None
    probability: float | None


class Scores(BaseModel):
    results: list[Score | Verdict | Entailment]


class Tables(Request):
    """Each table is a list of texts, or of objects. The options are those of `assin-sts match`."""

    left: TableRows
    right: TableRows | None = None  # None asks the service's saved matcher
    left_columns: list[str] = []
    right_columns: list[str] = []
    require_equal: list[str] = []
    ignore_words: list[str] = []
    top: int = Field(3, ge=1, le=MAX_TOP)
    one_to_one: bool = False
    match_at: float | None = None
    review_at: float | None = None
    compare: list[str] = []
    min_precision: float | None = None
    exact: bool = False
    settle: bool = False
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy"] | None = None


class Matches(BaseModel):
    rows: list[dict[str, Any]]
    notices: list[str]


class PageOptions(Request):
    """A job's options, as the page sends them."""

    compare: list[str] | None = None
    left_columns: list[str] | str | None = None
    right_columns: list[str] | str | None = None
    columns: list[str] | str | None = None
    require_equal: list[str] | str | None = None
    ignore_words: list[str] | str | None = None
    top: int | None = Field(None, ge=1, le=MAX_TOP)
    one_to_one: bool | None = None
    settle: bool | None = None
    match_at: float | None = None
    review_at: float | None = None
    min_precision: float | None = None
    exact: bool | None = None
    sheet: str | None = None
    right_sheet: str | None = None
    encoding: str | None = None
    separator: str | None = Field(None, pattern=r'^[^"\r\n]$')
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    no_header: bool | None = None
    right_encoding: str | None = None
    right_separator: str | None = Field(None, pattern=r'^[^"\r\n]$')
    right_no_header: bool | None = None

    def given(self) -> dict[str, Any]:
        return self.model_dump(exclude_none=True)


class PageAction(Request):
    """What a person said about a row. `others` are right rows, or other rows of its group."""

    token: str
    action: Literal[
        "same", "settle", "different", "clear", "no_partner", "take_out", "dissolve", "undo"
    ]
    row: int = 0
    others: list[int] = Field([], max_length=1000)
    changes: tuple[int, int] = (0, 0)  # to undo, as an earlier answer gave them


class PageName(Request):
    name: str = Field(max_length=100)


class Health(BaseModel):
    status: Literal["ok"]
    version: str
    mode: str
    scale: tuple[float, float]

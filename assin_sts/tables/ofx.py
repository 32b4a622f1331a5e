"""A bank statement in OFX, in its SGML or XML form.

Banks leave fields empty, leave tags open and do not escape their texts. So the file is read as a
flat run of tags, by the standard library's tolerant parser, and no tree is built.
"""

import html
import re
from collections.abc import Collection, Iterator
from html.parser import HTMLParser

from assin_sts.errors import AssinError
from assin_sts.tables.source import Source
from assin_sts.tables.table import FOR_EXCEL, Cell, ReadOptions, Table, typed
from assin_sts.tables.text_file import TextFile
from assin_sts.text.cells.amounts import column_decimal_mark, read_amount

Fields = dict[str, str]  # by the tag, in lower case
_HEADER = ["date", "description", "amount", "number", "id"]
_FREE_TEXTS = {"name", "extdname", "memo"}
# The tags that OFX allows in a transaction. Inside a free text, any other one is part of that text.
_IN_TRANSACTION = _FREE_TEXTS | set(
    """
    stmttrn trntype dtposted dtuser dtavail trnamt fitid correctfitid correctaction srvrtid checknum
    refnum sic payeeid payee addr1 bankacctto ccacctto imagedata currency origcurrency inv401source
    loanpmtinfo
    """.split()
)
# CDATA; a `<` that starts no tag; and an `&` that starts no entity.
_UNESCAPED = re.compile(
    r"<!\[CDATA\[(?P<cdata>.*?)\]\]>|<(?!/?[a-zA-Z][\w.]*\s*/?>|!--)|&(?!#?\w+;)", re.DOTALL
)


def is_ofx(source: Source) -> bool:
    start = source.start(400).replace(b"\0", b"").upper()
    has_header = bool(re.match(rb"[^,;]*(OFXHEADER[:=]|<OFX>)", start))
    return has_header or source.file.suffix.lower() in (".ofx", ".qfx")


class _Statement(HTMLParser):
    """A field's text runs from its tag to the next tag."""

    def __init__(self) -> None:
        super().__init__()
        self.transactions: list[Fields] = []
        self._account: Fields = {}
        self._fields = self._account  # where texts go: the open transaction, or else the account
        self._tag = ""

    def handle_starttag(self, tag: str, attrs: object) -> None:
        text = self._fields.get(self._tag, "")
        is_inside_text = self._tag in _FREE_TEXTS and not re.search(r"[\r\n]\s*$", text)
        if is_inside_text and tag not in _IN_TRANSACTION:
            self.handle_data(self.get_starttag_text() or "")
            return
        if tag == "stmttrn":
            self._fields = {"account": self._account.get("acctid", "")}
            self.transactions.append(self._fields)
        elif tag in ("bankacctfrom", "ccacctfrom", "ledgerbal"):
            self._fields = self._account
        self._tag = tag
        self._fields[tag] = ""

    def set_cdata_mode(self, *_: object, **__: object) -> None:
        """In HTML, a tag such as `<script>` hides the tags after it. In OFX, none does."""

    def handle_endtag(self, tag: str) -> None:
        self._tag = ""
        if tag in ("stmttrn", "banktranlist"):
            self._fields = self._account

    def handle_data(self, data: str) -> None:
        if self._tag:
            self._fields[self._tag] += data


def read(source: Source, options: ReadOptions, expected: Collection[str]) -> Iterator[Table]:
    """Banks often name the wrong encoding in the header, so it is found as for any text file."""
    text = "".join(TextFile(source, options.encoding).lines())
    body = re.search(r"<OFX\b[^<>]*>(.*)</OFX>", text, re.DOTALL | re.IGNORECASE)
    if not body or "<STMTTRN>" in text[body.end() :].upper():
        raise AssinError("ofx_is_cut", path=source.path)
    statement = _Statement()
    statement.feed(_UNESCAPED.sub(_escaped, body[1]))
    statement.close()
    transactions = [
        {tag: field.strip() for tag, field in fields.items()} for fields in statement.transactions
    ]
    if not transactions:
        raise AssinError("empty_ofx", path=source.path)
    amounts = {fields.get("trnamt", "") for fields in transactions}
    decimal = column_decimal_mark(amounts) or options.decimal or "."
    rows = [_row(fields, decimal) for fields in transactions]
    table = Table(list(_HEADER), rows, source.path, list(range(1, len(rows) + 1)), FOR_EXCEL)
    accounts = [fields["account"] for fields in transactions]
    yield table.with_columns({"account": accounts}) if len(set(accounts)) > 1 else table


def _escaped(found: re.Match[str]) -> str:
    return html.escape(found[0] if found["cdata"] is None else found["cdata"])


def _row(fields: Fields, decimal: str) -> list[Cell]:
    day = re.sub(r"^(\d{4})(\d\d)(\d\d).*", r"\1-\2-\3", fields.get("dtposted", ""))
    name = fields.get("extdname") or fields.get("name", "")
    memo = fields.get("memo", "")
    description = memo if name in memo else name if memo in name else f"{name} {memo}"
    shown = fields.get("trnamt", "")
    if (amount := read_amount(shown, decimal)) is not None:
        if fields.get("trntype", "").upper() == "DEBIT":  # some banks leave out the sign
            amount = -abs(amount)
        shown = typed(f"{amount:.2f}", float(amount))
    number = fields.get("checknum") or fields.get("refnum", "")
    return [day, description, shown, number, fields.get("fitid", "")]

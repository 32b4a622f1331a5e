"""A bank statement in OFX, in its SGML or XML form. ofxtools parses it."""

import re
from collections.abc import Collection, Iterator
from xml.etree.ElementTree import Element
from xml.sax.saxutils import unescape

from assin_sts.errors import AssinError
from assin_sts.messages import Message
from assin_sts.tables.source import Source
from assin_sts.tables.table import Cell, Dialect, ReadOptions, Table, typed
from assin_sts.tables.text_file import TextFile
from assin_sts.text.cells.amounts import column_decimal_mark, read_amount

_HEADER = ["date", "description", "amount", "number", "id"]


def is_ofx(source: Source) -> bool:
    start = source.start(400).replace(b"\0", b"").upper()
    return source.file.suffix.lower() in (".ofx", ".qfx") or bool(re.match(rb"[^,;]*(OFXHEADER[:=]|<OFX>)", start))


def read(source: Source, options: ReadOptions, expected: Collection[str]) -> Iterator[Table]:
    """Banks often name the wrong encoding in the header, so the file is decoded as any other text file is."""
    from ofxtools.Parser import TreeBuilder

    text, builder = "".join(TextFile(source, options.encoding).lines()), TreeBuilder()
    body = re.search(r"<OFX>.*</OFX>", text, re.DOTALL)
    if not body:
        raise AssinError("unreadable_ofx", path=source.path, cause=Message("ofx_is_cut"))
    try:
        builder.feed(body[0])
        transactions = list(builder.close().iter("STMTTRN"))
    except (SyntaxError, AssertionError, IndexError) as error:
        raise AssinError("unreadable_ofx", path=source.path, cause=str(error)[:80]) from None
    if not transactions:
        raise AssinError("empty_ofx", path=source.path)
    decimal = options.decimal or column_decimal_mark({_field(one, "TRNAMT") for one in transactions}) or "."
    rows = [_row(one, decimal) for one in transactions]
    yield Table(list(_HEADER), rows, source.path, list(range(1, len(rows) + 1)), Dialect())


def _field(transaction: Element, tag: str) -> str:
    """In SGML, an empty field has no end, so the fields after it are read as its children."""
    own = (element.text for element in transaction.iter(tag))
    return unescape((next(own, None) or "").strip(), {"&nbsp;": " ", "&apos;": "'", "&quot;": '"'})


def _row(transaction: Element, decimal: str) -> list[Cell]:
    day, written = (
        re.sub(r"^(\d{4})(\d\d)(\d\d).*", r"\1-\2-\3", _field(transaction, "DTPOSTED")),
        _field(transaction, "TRNAMT"),
    )
    name, memo, amount = _field(transaction, "NAME"), _field(transaction, "MEMO"), read_amount(written, decimal)
    if amount is not None and _field(transaction, "TRNTYPE") == "DEBIT":  # some banks leave out the sign
        amount = -abs(amount)
    description = memo if name in memo else name if memo in name else f"{name} {memo}"
    number = _field(transaction, "CHECKNUM") or _field(transaction, "REFNUM")
    return [
        day,
        description,
        written if amount is None else typed(f"{amount:.2f}", float(amount)),
        number,
        _field(transaction, "FITID"),
    ]

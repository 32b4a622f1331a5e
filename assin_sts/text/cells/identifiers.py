"""Documents, telephones, e-mail addresses, postcodes and invoice numbers, in a cell of their own or inside a text."""

import re
from functools import lru_cache
from typing import NamedTuple

from stdnum.br import cnpj, cpf

from assin_sts.text.cells import UnsafeCell
from assin_sts.text.normalisation import fold

MASK = "*"
_HIDDEN = r"[\d*x•#]"
_SHAPES = {
    "email": r"[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5}",
    "cnpj": r"[a-z\d]{2}\.[a-z\d]{3}\.[a-z\d]{3}/[a-z\d]{4}-\d\d",
    "cpf": rf"{_HIDDEN}{{3}}\.{_HIDDEN}{{3}}\.{_HIDDEN}{{3}}[-.]{_HIDDEN}{{2}}|[*x•]{{3}}\d{{6}}[*x•]{{2}}",
    "phone": r"\+\d[\d ()-]{8,18}\d|\(0?\d\d\) ?9?[ .]?\d{4}[ -]?\d{4}|(?:\d\d[ -])?9\d{4}-\d{4}|\d\d[ -]\d{4}-\d{4}",
    "cep": r"\d\d\.?\d{3}-\d{3}",
}
_SHAPED = re.compile("|".join(f"(?P<{kind}>{shape})" for kind, shape in _SHAPES.items()))
_INVOICE = r"(?:nf-?s?-?e?|nota(?: fiscal)?|fat(?:ura)?|factura|dup(?:licata)?|pedido)[ .:#-]{0,3}(?:n[oº°.]{0,2} ?)?"
_IN_TEXT = re.compile(
    rf"(?<![a-z\d*•])(?:{_SHAPED.pattern}|{_INVOICE}(?P<invoice>\d+(?:\.\d{{3}})*)"
    r"|(?P<bare>(?=[a-z]{0,12}\d)[a-z\d]{4,44}))(?![a-z\d]|[.,/]\d)"
)
_LOST_DIGITS = re.compile(r"\d[.,]\d+e\+[1-9]\d")
_PREFIXED = re.compile(rf"{_INVOICE}(\d+(?:\.\d{{3}})*)")


class Identifier(NamedTuple):
    kind: str  # a key of `_SHAPES`, invoice, or code if nothing more is known
    value: str  # without marks and leading zeros; a masked CPF keeps its 11 places


def _bare(written: str) -> str:
    kept = re.sub(r"[\W_]", "", written)
    return kept.lstrip("0") or kept


@lru_cache(maxsize=1 << 16)
def _phone(written: str) -> str:
    import phonenumbers

    try:
        return str(phonenumbers.parse(written, "BR").national_number)
    except phonenumbers.NumberParseException:
        return _bare(written)


def _shaped(kind: str, written: str) -> Identifier:
    if kind == "cpf" and not written.replace(".", "").replace("-", "").isdigit():
        return Identifier(kind, re.sub(r"\D", MASK, re.sub("[.-]", "", written)))
    return Identifier(kind, written if kind == "email" else _phone(written) if kind == "phone" else _bare(written))


def _unshaped(written: str) -> Identifier:
    """Check digits tell a bare CPF or CNPJ from any other code."""
    if len(written) == 11 and cpf.is_valid(written):
        return Identifier("cpf", _bare(written))
    if len(written) == 14 and cnpj.is_valid(written):
        return Identifier("cnpj", _bare(written))
    if re.fullmatch(r"55[1-9]\d9\d{8}", written):
        return Identifier("phone", _phone(f"+{written}"))
    return Identifier("code", _bare(written))


def read_identifier(cell: str) -> Identifier | None:
    """A cell that holds one identifier."""
    written = fold(cell.strip()).removeprefix("'")
    if _LOST_DIGITS.fullmatch(written):
        raise UnsafeCell("digits_lost")
    if found := _SHAPED.fullmatch(written):
        return _shaped(str(found.lastgroup), written)
    if found := _PREFIXED.fullmatch(written):
        return Identifier("invoice", _bare(found[1]))
    return _unshaped(written) if _bare(written) and MASK not in written else None


def find_identifiers(text: str) -> list[Identifier]:
    """The identifiers in a text. Any run of four or more letters and digits with a digit may be a code."""
    identifiers = []
    for found in _IN_TEXT.finditer(fold(text)):
        kind = str(found.lastgroup)
        if kind == "invoice":
            identifiers.append(Identifier(kind, _bare(found[kind])))
        else:
            identifiers.append(_unshaped(found[0]) if kind == "bare" else _shaped(kind, found[0]))
    return identifiers

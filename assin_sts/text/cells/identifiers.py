"""Documents, telephones, e-mail addresses, postcodes and invoice numbers, in a cell of their own or
inside a text.
"""

import re
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from stdnum import vatin
from stdnum.br import cnpj, cpf

from assin_sts.text.cells import UnsafeCell
from assin_sts.text.normalisation import fold

MASK = "*"
_HIDDEN = r"[\d*x•#]"
_SHAPES = {
    "email": r"[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5}",
    "cnpj": r"[a-z\d]{2}\.[a-z\d]{3}\.[a-z\d]{3}/[a-z\d]{4}-\d\d",
    "cpf": rf"{_HIDDEN}{{3}}\.{_HIDDEN}{{3}}\.{_HIDDEN}{{3}}[-.]{_HIDDEN}{{2}}|"
    r"[*x•]{3}\d{6}[*x•]{2}",
    "phone": (
        r"\+\d[\d ()-]{8,18}\d|\(0?\d\d\) ?9?[ .]?\d{4}[ -]?\d{4}|"
        r"(?:\d\d[ -])?9\d{4}-\d{4}|\d\d[ -]\d{4}-\d{4}"
    ),
    "cep": r"\d\d\.?\d{3}-\d{3}",
}
_SHAPED = re.compile("|".join(f"(?P<{kind}>{shape})" for kind, shape in _SHAPES.items()))
_INVOICE = (
    r"(?:nf-?s?-?e?|nota(?: fiscal)?|fat(?:ura)?|factura|dup(?:licata)?|"
    r"pedido)[ .:#-]{0,3}(?:n[oº°.]{0,2} ?)?"
)
_NUMBER = r"\d+(?:\.\d{3})*(?:[/-]\d\d?(?!\d|[/-]\d))?"  # of an invoice, with its instalment
# A date, a year, a branch and an account are no code of a thing.
_NO_CODE = r"(?:\d\d?[/.-]){1,2}20\d\d|20[0-4]\d|(?:ag|agencia|c/?c|conta)[ .:]{0,2}\d[\d.-]*"
_IN_TEXT = re.compile(
    rf"(?<![a-z\d*•])(?:{_SHAPED.pattern}|{_INVOICE}(?P<invoice>{_NUMBER})|(?P<other>{_NO_CODE})"
    r"|(?P<bare>(?=[a-z]{0,12}\d)[a-z\d]{4,44}))(?![a-z\d]|[.,/]\d)"
)
_LOST_DIGITS = re.compile(r"\d[.,]\d+e\+[1-9]\d")
_PREFIXED = re.compile(rf"{_INVOICE}({_NUMBER})")


class Identifier(NamedTuple):
    kind: str  # a key of `_SHAPES`, invoice, or code if nothing more is known
    value: str  # without marks and leading zeros; a masked CPF keeps its 11 places


def _bare(written: str) -> str:
    kept = re.sub(r"[\W_]", "", written)
    return kept.lstrip("0") or kept


@lru_cache(maxsize=1 << 16)
def _valid_phone(written: str) -> str | None:
    """The national number, if it is valid in the country that it names, in Brazil or
    in Portugal.
    """
    import phonenumbers

    for region in ("BR", "PT"):
        with suppress(phonenumbers.NumberParseException):
            number = phonenumbers.parse(written, region)
            national = str(number.national_number)
            # Before the ninth digit.
            if number.country_code == 55 and re.fullmatch(r"\d\d[6-9]\d{7}", national):
                number.national_number = int(f"{national[:2]}9{national[2:]}")
            if phonenumbers.is_valid_number(number):
                return str(number.national_number)
    return None


def _phone(written: str) -> str:
    """A number that is not valid, such as one with no area code, is compared by its digits."""
    digits = _valid_phone(written) or _bare(written.removeprefix("+55"))
    return f"9{digits}" if re.fullmatch(r"[6-9]\d{7}", digits) else digits


def _invoice(written: str) -> Identifier:
    """`3.127-02` is `3127/2`."""
    return Identifier("invoice", "/".join(map(_bare, re.split("[/-]", written))))


def _shaped(kind: str, written: str) -> Identifier:
    if kind == "cpf" and not written.replace(".", "").replace("-", "").isdigit():
        return Identifier(kind, re.sub(r"\D", MASK, re.sub("[.-]", "", written)))
    return Identifier(
        kind, written if kind == "email" else _phone(written) if kind == "phone" else _bare(written)
    )


def _unshaped(written: str) -> Identifier:
    """Check digits tell a bare document from any other code.

    A tax number may have its country in front.
    """
    if len(written) == 11 and cpf.is_valid(written):
        return Identifier("cpf", _bare(written))
    if len(written) == 14 and cnpj.is_valid(written):
        return Identifier("cnpj", _bare(written))
    if re.fullmatch(r"[a-z]{2}[ .-]?\d[\d ./-]{7,17}", written) and vatin.is_valid(written):
        return Identifier(
            "cnpj" if len(vatin.compact(written)) == 16 else "cpf", _bare(written[2:])
        )
    if re.fullmatch(r"55\d{10,11}|351\d{9}", _bare(written)) and (
        phone := _valid_phone(f"+{_bare(written)}")
    ):
        return Identifier("phone", phone)
    return Identifier("code", _bare(written))


def read_identifier(cell: str, family: str = "") -> Identifier | None:
    """A cell that holds one identifier.

    `family` says what its column holds, such as `phone`, if that is known.
    """
    written = fold(cell.strip()).removeprefix("'")
    if _LOST_DIGITS.fullmatch(written):
        raise UnsafeCell("digits_lost")
    if family == "phone" and _bare(written).isdigit():
        return Identifier("phone", _phone(written))
    if found := _SHAPED.fullmatch(written):
        return _shaped(str(found.lastgroup), written)
    if found := _PREFIXED.fullmatch(written):
        return _invoice(found[1])
    if family == "invoice" and re.fullmatch(_NUMBER, written):
        return _invoice(written)
    return _unshaped(written) if _bare(written) and MASK not in written else None


def find_identifiers(text: str) -> list[Identifier]:
    """The identifiers in a text.

    Any run of four or more letters and digits with a digit may be a code.
    """
    identifiers = []
    for found in _IN_TEXT.finditer(fold(text)):
        kind = str(found.lastgroup)
        if kind == "invoice":
            identifiers.append(_invoice(found[kind]))
        elif kind != "other":
            identifiers.append(_unshaped(found[0]) if kind == "bare" else _shaped(kind, found[0]))
    return identifiers

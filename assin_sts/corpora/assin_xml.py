"""ASSIN's XML: `<pair id similarity entailment><t/><h/></pair>`."""

from collections.abc import Iterable
from pathlib import Path
from xml.etree import ElementTree

from assin_sts.errors import AssinError
from assin_sts.tables import Cell, Table
from assin_sts.tables.replacing import replacing
from assin_sts.text.pairs import Pairs


def read_xml(path: Path) -> Table:
    """The file as a table, in which a row's number is the pair's place in the file."""
    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import parse

    try:
        pairs = list(parse(path).getroot().iter("pair"))
    except DefusedXmlException:
        raise AssinError("xml_entities", path=path) from None
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise AssinError("xml_malformed", path=path, error=error) from None
    if not pairs:
        raise AssinError("xml_without_pairs", path=path)
    rows: list[list[Cell]] = []
    for number, pair in enumerate(pairs, start=1):
        texts = ["".join(side.itertext()) for tag in "th" for side in pair.findall(tag)[:1]]
        if len(texts) < 2:
            raise AssinError("xml_pair_incomplete", path=path, number=number)
        rows.append(
            [pair.get("id", str(number)), *texts, pair.get("similarity"), pair.get("entailment")]
        )
    return Table(
        ["id", "text_a", "text_b", "label", "entailment"], rows, path, list(range(1, len(rows) + 1))
    )


def write_xml(pairs: Pairs, attribute: str, values: Iterable[str], path: Path) -> None:
    """`attribute` is similarity or entailment."""
    root = ElementTree.Element("entailment-corpus")
    for name, texts, value in zip(pairs.ids, pairs, values, strict=True):
        pair = ElementTree.SubElement(root, "pair", {"id": name, attribute: value})
        for tag, text in zip("th", texts, strict=True):
            ElementTree.SubElement(pair, tag).text = text
    ElementTree.indent(root)
    with replacing(path) as draft:
        ElementTree.ElementTree(root).write(draft, encoding="utf-8", xml_declaration=True)

"""A table of results as text: for the terminal, Markdown and LaTeX."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from assin_sts.text.normalisation import fold

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": "$<$", ">": "$>$", "|": r"\textbar{}", "\n": " "}
_PLAIN_TITLES = {
    "p_holm": "p (Holm)",
    "cell": "Features",
    "dataset": "Data set",
    "cost_ms": "Cost (ms)",
}


@dataclass(frozen=True)
class ResultTable:
    title: str
    header: list[str]
    rows: list[list[str]]
    notes: list[str] = field(default_factory=list)
    label: str = ""  # for LaTeX's \ref
    bold: Collection[tuple[int, int]] = ()  # rows and columns of the best cells
    # For a paper's readers, who know nothing of the commands; by default the title and the notes.
    caption: str = ""

    def text(self) -> str:
        rows = [self.header, *self.rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        return "\n".join([self.title, *lines, *self.notes])

    def markdown(self) -> str:
        def escaped(cell: str) -> str:
            return re.sub(r"([\\|<*])", r"\\\1", cell)

        rows = [
            list(map(escaped, self.header)),
            ["---"] * len(self.header),
            *self._cells(escaped, "**{}**"),
        ]
        table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
        return "\n\n".join([f"## {escaped(self.title)}", table, *map(escaped, self.notes)])

    def _cells(self, escaped: Callable[[str], str], bold: str) -> list[list[str]]:
        return [
            [
                bold.format(escaped(cell)) if (i, j) in self.bold else escaped(cell)
                for j, cell in enumerate(row)
            ]
            for i, row in enumerate(self.rows)
        ]

    def latex(self) -> str:
        """It needs no package."""
        titles = [
            _PLAIN_TITLES.get(name, name[:1].upper() + name[1:].replace("_", " "))
            for name in self.header
        ]
        rows = [list(map(_latex, titles)), *self._cells(_latex, r"\textbf{{{}}}")]
        header, *lines = (" & ".join(row) + r" \\" for row in rows)
        # So that it fits an article's page.
        size = r"\scriptsize" if len(self.header) > 6 else r"\footnotesize"
        label = re.sub(r"[^a-z0-9]+", "-", fold(self.label or self.title)).strip("-")
        return "\n".join(
            [
                rf"\begin{{table}}[ht]\centering{size}\setlength{{\tabcolsep}}{{3pt}}",
                rf"\caption{{{_latex(self.caption or ' '.join([f'{self.title}.', *self.notes]))}}}",
                rf"\label{{tab:{label}}}",
                rf"\begin{{tabular}}{{l{'r' * (len(self.header) - 1)}}}",
                *(r"\hline", header, r"\hline", *lines, r"\hline", r"\end{tabular}"),
                r"\end{table}",
            ]
        )


def _latex(text: str) -> str:
    """With real minus signs.

    A row that starts with a bracket or a star would be read as part of the line break.
    """
    escaped = re.sub(
        r"[\\~^<>|&%$#_{}\n]", lambda found: _LATEX.get(found[0], "\\" + found[0]), text
    )
    escaped = re.sub(r"(?<![\w-])-(?=\.?\d)", "$-$", escaped).replace("--", "-{}-")
    return re.sub(r"^[\[*]", lambda found: f"{{{found[0]}}}", re.sub("[^\x20-\xff]", "?", escaped))


def shown_p(p: float) -> str:
    return "<0.001" if p < 1e-3 else f"{p:.3f}"

"""A table of results as text: for the terminal, Markdown and LaTeX."""

import re
from dataclasses import dataclass, field

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": "$<$", ">": "$>$", "|": r"\textbar{}"}


@dataclass(frozen=True)
class ResultTable:
    title: str
    header: list[str]
    rows: list[list[str]]
    notes: list[str] = field(default_factory=list)

    def text(self) -> str:
        rows = [self.header, *self.rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        return "\n".join([self.title, *lines, *self.notes])

    def markdown(self) -> str:
        def escaped(cell: str) -> str:
            return re.sub(r"([\\|<*])", r"\\\1", cell)

        rows = [self.header, ["---"] * len(self.header), *self.rows]
        table = "\n".join(f"| {' | '.join(map(escaped, row))} |" for row in rows)
        return "\n\n".join([f"## {escaped(self.title)}", table, *map(escaped, self.notes)])

    def latex(self) -> str:
        def escaped(cell: str) -> str:
            return re.sub(r"[\\~^<>|&%$#_{}]", lambda found: _LATEX.get(found[0], "\\" + found[0]), cell)

        header, *rows = (" & ".join(map(escaped, row)) + r" \\" for row in [self.header, *self.rows])
        return "\n".join(
            [
                r"\begin{table}[ht]\centering\footnotesize\setlength{\tabcolsep}{3pt}",
                rf"\begin{{tabular}}{{l{'r' * (len(self.header) - 1)}}}",
                *(r"\hline", header, r"\hline", *rows, r"\hline", r"\end{tabular}"),
                rf"\caption{{{escaped(' '.join([f'{self.title}.', *self.notes]))}}}",
                r"\end{table}",
            ]
        )

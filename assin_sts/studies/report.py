"""The files that a finished study gets: its tables in three formats, and one page that works offline."""

import base64
import io
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from assin_sts import __version__
from assin_sts.studies.folder import REPORT, JsonObject, Study
from assin_sts.studies.result_table import ResultTable
from assin_sts.tables import Table, write_table


def signature(study: Study, about: JsonObject, runs: Sequence[JsonObject]) -> str:
    """A line with all that is needed to repeat the study. `runs` say which releases made the cells."""
    parts = about | study.manifest["settings"] | {k: v[:12] for k, v in study.manifest.get("resources", {}).items()}
    parts["assin-sts"] = "+".join(sorted({run["written_by"] for run in runs}) or [__version__])
    parts |= {name: version(name) for name in ("keras", "numpy", "gensim", "nltk")}
    return "|".join(f"{key}:{value}" for key, value in parts.items() if value is not None)


def write_report(
    study: Study,
    title: str,
    figures_table: Table,
    tables: Sequence[ResultTable],
    signed: str,
    figures: Mapping[str, Any] | None = None,
    errors: Sequence[JsonObject] = (),
) -> None:
    import jinja2

    write_table(figures_table, study.folder / "results.csv")
    study.write("results.md", "\n\n".join([f"# {title}", *(table.markdown() for table in tables), f"`{signed}`\n"]))
    study.write("results.tex", "\n\n".join([*(table.latex() for table in tables), f"% {signed}\n"]))
    template = jinja2.Template(Path(__file__).with_name(REPORT).read_text(encoding="utf-8"), autoescape=True)
    pictures = {caption: _inline(figure) for caption, figure in (figures or {}).items()}
    # Last, since it marks the study as finished.
    study.write(REPORT, template.render(title=title, sheets=tables, pictures=pictures, errors=errors, signed=signed))


def _inline(figure: Any) -> str:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=130, metadata={"Software": None})
    return f"data:image/png;base64,{base64.b64encode(buffer.getvalue()).decode()}"

"""The files that a finished study gets: its tables in three formats, its figures, and one page that
works offline.
"""

import base64
import io
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from assin_sts import __version__
from assin_sts.errors import AssinError
from assin_sts.runtime.atomic import check_writable, staged
from assin_sts.studies.folder import MANIFEST, REPORT, JsonObject, Study
from assin_sts.studies.result_table import ResultTable
from assin_sts.tables import Table, write_table


def signature(study: Study, about: JsonObject, runs: Sequence[JsonObject]) -> str:
    """A line with all that is needed to repeat the study.

    `runs` say which releases made the cells.
    """
    parts = (
        about
        | study.manifest["settings"]
        | {k: v[:12] for k, v in study.manifest.get("resources", {}).items()}
    )
    parts["assin-sts"] = "+".join(sorted({run["written_by"] for run in runs}) or [__version__])
    parts |= {name: version(name) for name in ("keras", "numpy", "gensim", "nltk")}
    return "|".join(f"{key}:{value}" for key, value in parts.items() if value is not None)


def check_report_folder(folder: Path) -> None:
    """A report may replace an earlier report, and nothing else."""
    is_taken = folder.exists() and (not folder.is_dir() or any(folder.iterdir()))
    if is_taken and (not (folder / REPORT).is_file() or (folder / MANIFEST).exists()):
        raise AssinError("folder_exists", folder=folder)
    check_writable(folder / REPORT)


def write_report(
    folder: Path,
    title: str,
    figures_table: Table,
    tables: Sequence[ResultTable],
    signed: str,
    figures: Mapping[str, Any] | None = None,
    errors: Sequence[JsonObject] = (),
) -> None:
    def write(name: str, text: str) -> None:
        with staged(folder / name) as draft:
            draft.write_text(text, encoding="utf-8")

    write_table(figures_table, folder / "results.csv")
    write(
        "results.md",
        "\n\n".join([f"# {title}", *(table.markdown() for table in tables), f"`{signed}`\n"]),
    )
    write("results.tex", "\n\n".join([*(table.latex() for table in tables), f"% {signed}\n"]))
    pictures = {
        caption: _saved(figure, folder, caption) for caption, figure in (figures or {}).items()
    }
    # Last, since it marks a study as finished.
    write(REPORT, page(title=title, sheets=tables, pictures=pictures, errors=errors, signed=signed))


def page(**parts: Any) -> str:
    """`parts` are the variables of report.html."""
    import jinja2

    source = Path(__file__).with_name(REPORT).read_text(encoding="utf-8")
    return str(jinja2.Template(source, autoescape=True).render(**parts))


def _saved(figure: Any, folder: Path, caption: str) -> str:
    """Save a PDF with real fonts, as publishers ask, and give a PNG for the page."""
    import matplotlib

    name = caption.lower().replace(" ", "-")
    with staged(folder / f"{name}.pdf") as draft, matplotlib.rc_context({"pdf.fonttype": 42}):
        figure.savefig(draft, format="pdf", metadata={"CreationDate": None})
    return as_png(figure)


def as_png(figure: Any) -> str:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=130, metadata={"Software": None})
    return f"data:image/png;base64,{base64.b64encode(buffer.getvalue()).decode()}"

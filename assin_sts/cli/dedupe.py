from pathlib import Path
from typing import Any

import click

from assin_sts.cli import options
from assin_sts.cli.output import deliver


@click.command()
@click.argument("file", type=options.PATH)
@click.argument("more", type=options.PATH, nargs=-1, metavar="[FILE]...")
@options.matching_model
@options.own_groups
@options.repeatable(
    "--compare",
    "A[:KIND[:TOLERANCE]]",
    "Compare column A " + options.KINDS_HELP,
)
@options.columns("--columns")
@options.repeatable("--require-equal", "A", "A column that must be equal.")
@options.ignore_words
@options.match_at
@options.review_at
@options.target
@options.reviews
@options.examples
@options.forget
@options.truth
@options.audit
@options.report
@options.job
@options.exact
@options.out_table
@click.option(
    "--merged", type=options.PATH, metavar="FILE", help="Also write one row for each cluster."
)
@click.option(
    "--keep", metavar="latest:COLUMN", help="Take a merged row's values from its newest row."
)
@options.language
@options.matching_reading
def dedupe(
    file: Path, more: tuple[Path, ...], model: Path | None, target: Any, **asked: Any
) -> None:
    """Give one cluster number to the rows that stand for the same thing, in one file or several.
    Every row is kept.
    """
    from assin_sts.tables import check_output
    from assin_sts.workflows import dedupe as workflow
    from assin_sts.workflows import outputs

    out, merged, files = asked.pop("out"), asked.pop("merged"), [file, *more]
    extras = outputs.Extras(*map(asked.pop, outputs.Extras._fields))
    chosen = workflow.DedupeOptions(
        **options.deciding_model(model, target, asked.pop("features")), **options.given(asked)
    )
    chosen = outputs.before_writing(out, files, chosen)
    extras.check([*files, out, merged], chosen)
    if chosen.keep and not merged:
        raise click.UsageError("--keep chooses the values of the merged rows. Give --merged too.")
    if merged:
        if out and out.resolve() == merged.resolve():
            raise click.UsageError("--out and --merged name one file. Give them different names.")
        check_output(merged, outputs.input_files(files, chosen))

    def write(result: workflow.DedupeResult) -> None:
        table = outputs.dedupe_output(
            result, out.suffix if out else "", merged=False, language=extras.language
        )
        chunks, users_columns = outputs.with_users_work(
            out, [table], (result.source, result.source), chosen
        )
        deliver(chunks, out, users_columns)

    result = workflow.dedupe(files, chosen, write)
    if merged:
        deliver([outputs.dedupe_output(result, merged.suffix, merged=True)], merged)
    extras.write(result.outcome)

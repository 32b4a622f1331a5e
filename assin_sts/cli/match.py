from pathlib import Path
from typing import Any

import click

from assin_sts.cli import options
from assin_sts.cli.output import deliver


@click.command()
@click.argument("left", type=options.PATH)
@click.argument("right", type=options.PATH, required=False)
@options.matcher
@options.matching_model
@options.own_groups
@options.repeatable(
    "--compare",
    "A=B[:KIND[:TOLERANCE]]",
    "Compare LEFT's column A with RIGHT's B " + options.KINDS_HELP,
)
@options.columns("--left-columns")
@options.columns("--right-columns")
@options.repeatable("--require-equal", "A=B", "LEFT's column A must equal RIGHT's B.")
@options.ignore_words
@click.option(
    "--top",
    type=click.IntRange(1),
    default=3,
    show_default=True,
    metavar="K",
    help="Candidates for each row.",
)
@click.option(
    "--one-to-one/--many-to-one", default=False, help="Give each right row to one left row at most."
)
@click.option(
    "--settle/--no-settle",
    default=False,
    help="Settle payments against bills: sums, instalments and balances.",
)
@options.match_at
@options.review_at
@options.target
@options.reviews
@options.examples
@options.forget
@options.truth
@options.audit
@options.report
@click.option(
    "--save", type=options.PATH, metavar="DIR", help="Save the fitted matcher, for --matcher."
)
@click.option(
    "--replace", is_flag=True, help="Let --save replace the matcher of another right table."
)
@options.job
@options.exact
@options.scheduler
@options.out_table
@click.option("--right-sheet", metavar="NAME", help="RIGHT's sheet. [default: as --sheet]")
@options.language
@options.matching_reading
def match(
    left: Path,
    right: Path | None,
    matcher: Path | None,
    model: Path | None,
    target: Any,
    **asked: Any,
) -> None:
    """Find the partner in RIGHT of each row of LEFT, and send the doubtful ones to review."""
    from assin_sts.workflows import match as workflow
    from assin_sts.workflows import outputs, saved

    if right is None and matcher is None:
        raise click.UsageError("Give RIGHT, or a saved matcher with --matcher.")
    out, save, inputs = asked.pop("out"), asked.pop("save"), [left, right or left]
    extras = outputs.Extras(*map(asked.pop, outputs.Extras._fields))
    saving = save and saved.Destination(save, replace=asked["replace"])
    del asked["replace"]
    chosen = workflow.MatchOptions(
        **options.deciding_model(model, target, asked.pop("features")), **options.given(asked)
    )
    chosen = outputs.before_writing(out, inputs, chosen)
    extras.check([*inputs, out], chosen)
    if saving:
        saving.check_options(chosen)
    fitted = saved.load(matcher) if matcher else None
    if fitted and right:
        fitted = fitted.updated(right, chosen)
    # A matcher may replace itself, whatever its right table has become.
    if saving and matcher and save.resolve() == matcher.resolve():
        saving = saved.Destination(save, replace=True)
    result = workflow.match(
        left, fitted or inputs[1], chosen, check_right=saving.check if saving else None
    )
    outcome, fitted = result.outcome, result.fitted if saving else None
    del result  # with its index, which is larger than the tables
    chunks = outputs.match_output(outcome, out.suffix if out else "", extras.language)
    chunks, users_columns = outputs.with_users_work(out, chunks, outcome.tables, chosen)
    deliver(chunks, out, users_columns)
    extras.write(outcome)
    if saving and fitted:
        saving.save(fitted)

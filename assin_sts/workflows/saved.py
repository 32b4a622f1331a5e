"""Save a fitted matcher with its options, and load it."""

from pathlib import Path

from assin_sts.errors import AssinError
from assin_sts.matching.resolution.cutoffs import Cutoffs
from assin_sts.matching.saving import folder as stored
from assin_sts.runtime.notices import collected, muted, notice
from assin_sts.workflows.match import Fitted, MatchOptions, fit


def check_saving(folder: Path, options: MatchOptions) -> None:
    if options.model:
        raise AssinError("model_is_not_saved")
    stored.check_destination(folder)


def save(fitted: Fitted, folder: Path) -> None:
    options = {name: value for name, value in fitted.options.to_keep().items() if name in MatchOptions.KEPT}
    stored.write(fitted.matcher, {"options": options, "cutoffs": fitted.cutoffs._asdict()}, folder)
    notice("matcher_saved", path=folder)


def load(folder: Path) -> Fitted:
    right, sample, labels, about, matcher = stored.read(folder)
    try:
        options, cutoffs = MatchOptions().with_kept(about["options"]), Cutoffs(**about["cutoffs"])
    except (LookupError, TypeError, AttributeError):
        raise AssinError("matcher_damaged", path=folder / stored.MANIFEST) from None
    if matcher:
        return Fitted(matcher, options, cutoffs)
    notice("matcher_fitted_again", path=folder)
    with muted(), collected(alone=True):  # they were said when it was saved
        return fit(sample, right, options, labels)

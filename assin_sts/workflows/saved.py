"""Save a fitted matcher with its options, and load it."""

from dataclasses import dataclass
from pathlib import Path

from assin_sts.errors import AssinError
from assin_sts.matching.model.scale import Cutoffs
from assin_sts.matching.saving import folder as stored
from assin_sts.runtime.notices import held_back, notice
from assin_sts.tables import Table
from assin_sts.workflows.match import Fitted, MatchOptions, fit


@dataclass(frozen=True)
class Destination:
    folder: Path
    replace: bool = False  # whether the matcher of another right table may be replaced

    def check_options(self, options: MatchOptions) -> None:
        if options.model:
            raise AssinError("model_is_not_saved")
        stored.check_destination(self.folder)

    def check(self, right: Table) -> None:
        if not self.replace and stored.holds_another_table(self.folder, right):
            raise AssinError("matcher_of_other_table", path=self.folder)

    def save(self, fitted: Fitted) -> None:
        self.check(fitted.matcher.right)
        kept = fitted.options.to_keep()
        options = {name: kept[name] for name in kept if name in MatchOptions.KEPT}
        about = {"options": options, "cutoffs": fitted.cutoffs._asdict()}
        stored.write(fitted.matcher, about, self.folder)
        notice("matcher_saved", path=self.folder)


def load(folder: Path) -> Fitted:
    right, sample, labels, about, matcher = stored.read(folder)
    try:
        options, cutoffs = MatchOptions().with_kept(about["options"]), Cutoffs(**about["cutoffs"])
    except (LookupError, TypeError, AttributeError):
        raise AssinError("matcher_damaged", path=folder / stored.MANIFEST) from None
    if matcher:
        return Fitted(matcher, options, cutoffs)
    notice("matcher_fitted_again", path=folder)
    with held_back():  # they were said when it was saved
        return fit(sample, right, options, labels)

"""A cell of a finished ablation, as a system to compare or to diagnose: `STUDY:CELL`."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from assin_sts.corpora.datasets import Dataset
from assin_sts.errors import AssinError, unknown_name
from assin_sts.evaluation.predictions import Predictions
from assin_sts.studies.cells import Run
from assin_sts.studies.folder import MANIFEST, Study, data_key
from assin_sts.tables import read_table
from assin_sts.text.pairs import Pairs


def study_cell(written: str) -> "StudyCell | None":
    """None if no start of `written` is a study's folder."""
    for cut in (place for place, character in enumerate(written) if character == ":"):
        if Path(written[:cut], MANIFEST).is_file():
            return StudyCell(Study(Path(written[:cut])), written[cut + 1 :])
    return None


class StudyCell(Predictions):
    """Its predictions are for the test split: the mean over its seeds, or their usual class."""

    def __init__(self, study: Study, name: str) -> None:
        self._study, self._settings = study, study.manifest["settings"]
        if self._settings["kind"] != "ablation" or not (study.folder / "results.csv").exists():
            raise AssinError("study_has_no_cells", folder=study.folder)
        results = read_table(study.folder / "results.csv")
        names, groups, seeds = (
            results.cells(results.header.index(key)) for key in ("cell", "groups", "seeds")
        )
        units = {
            cell: tuple(filter(None, own.split("+")))
            for cell, own in zip(names, groups, strict=True)
        }
        units.setdefault("all", max(units.values(), key=len))
        asked = set(name.replace(",", "+").split("+"))
        name = next(
            (cell for cell, own in units.items() if asked in (set(own), set(cell.split("+")))), name
        )
        if name not in units:
            raise unknown_name("unknown_study_cell", name, units, folder=study.folder)
        self._units, self.seed = units[name], int(self._settings["seed"])
        runs = Run.with_seeds(self._units, self.seed, int(seeds[0]), full=True)
        self._runs = np.array([study[run.name]["test"] for run in runs])

    @property
    def task(self) -> str:
        return str(self._settings.get("task", "similarity"))

    def __len__(self) -> int:
        return int(self._runs.shape[1])

    def check(self, dataset: Dataset, split: str) -> None:
        if split != "test" or data_key(dataset) != self._settings["data"]:
            raise AssinError("study_of_other_data", folder=self._study.folder, dataset=dataset.name)

    def of(self, pairs: Pairs, classes: Sequence[str]) -> np.ndarray:
        if classes:
            return np.asarray(
                np.eye(len(classes))[self._runs.astype(int)].sum(axis=0).argmax(axis=1)
            )
        return np.asarray(self._runs.mean(axis=0))

    def features(self) -> dict[str, list[float]]:
        layout, kept = self._study.manifest.get("features", {}), self._study.features
        columns = (column for unit in self._units for column in layout.get(unit, [unit]))
        return {column: kept[column] for column in columns if column in kept}

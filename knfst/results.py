"""Reading a results folder. `docs/results.md` describes the format."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from knfst.errors import InputError
from knfst.files import read_json
from knfst.layout import CELL, INDEX, refuse_newer_format

METRIC_COLUMNS = (
    *("dataset", "features", "protocol", "split", "method", "params"),
    *("is_default", "is_selected", "status", "auc", "aupr", "fpr95", "accuracy"),
    *("fit_seconds", "score_seconds", "select_seconds", "validation_auc"),
    *("n_known", "n_train", "n_test", "reason"),
)


class Results:
    """The stored results of one run, such as `Results("results/quick")`."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        if not (self.folder / INDEX).is_file():
            raise InputError(
                f"{self.folder} holds no finished run: index.json is missing. Run the benchmark "
                "first, or name the run with --configfile or --config name=..."
            )
        refuse_newer_format(self.folder)
        self.index: dict[str, Any] = read_json(self.folder / INDEX)
        self._fits = {tuple(fit[key] for key in CELL): fit for fit in self.index["fits"]}

    def provenance(self) -> dict[str, Any]:
        return dict(read_json(self._stored("provenance.json")))

    def metrics(self) -> pd.DataFrame:
        """One row per grid point and split, in the order of the config."""
        rows = []
        for cell, fit in self._fits.items():
            own = [row for file in fit["metrics"] for row in read_json(self._stored(file))["rows"]]
            own.sort(key=lambda row: row["split"])
            rows += [dict(zip(CELL, cell, strict=True)) | row for row in own]
        table = pd.DataFrame(rows, columns=list(METRIC_COLUMNS))
        measured = METRIC_COLUMNS[METRIC_COLUMNS.index("auc") : METRIC_COLUMNS.index("n_known")]
        return table.astype(dict.fromkeys(measured, float))

    def scores(self, dataset: str, features: str, protocol: str, method: str) -> pd.DataFrame:
        """Each test row's `split, id, label, novel`, and its `default` and `selected` score.

        Higher is more novel. A score is NaN where its point failed or nothing was selected.
        """
        files = self._fits[dataset, features, protocol, method]["scores"]
        table = pd.concat(pd.DataFrame(self.arrays(file)) for file in files)
        return table.sort_values("split", kind="stable", ignore_index=True)

    def null_space(
        self, dataset: str, features: str, protocol: str, method: str
    ) -> dict[str, Any] | None:
        """The first split's `targets` and `classes`, and test `coordinates` and `labels`."""
        first = self._fits[dataset, features, protocol, method]["metrics"][0]
        picture: dict[str, Any] | None = read_json(self._stored(first))["null_space"]
        return picture

    def arrays(self, file: str) -> dict[str, NDArray[Any]]:
        """The content of an `.npz` file that the index lists."""
        with np.load(self._stored(file)) as archive:
            return dict(archive)

    def _stored(self, file: str) -> Path:
        if not (self.folder / file).is_file():
            raise InputError(
                f"{self.folder} is incomplete: {file} is missing. Copy the whole folder, "
                "or finish the run."
            )
        return self.folder / file

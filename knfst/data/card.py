"""The card that describes a dataset in the report."""

from collections.abc import Iterator
from hashlib import sha256
from os.path import commonpath
from pathlib import Path

import numpy as np

from knfst.data.dataset import TEST, TRAIN, UNUSED, Card, Dataset
from knfst.data.images.mapped import loaded
from knfst.data.payloads import ImageFiles, Matrix, Table, Texts
from knfst.data.series.timeline import BREAK, Timeline
from knfst.data.specs import DatasetSpec, checksum


def card_of(dataset: Dataset, spec: DatasetSpec, paths: list[Path]) -> Card:
    payload, values, n = dataset.payload, dataset.values, len(dataset)
    categories = payload.categories if isinstance(payload, Table) else {}
    classes, counts = np.unique(dataset.labels, return_counts=True)
    notes = [spec["note"], *dataset.card.get("remarks", []), *_unseen_categories(dataset)]
    notes += _runs(dataset)
    sums = _file_checksums([path.absolute() for path in paths if path.is_file()])
    return Card(
        rows=n,
        features=values.shape[1] if isinstance(payload, Matrix) else None,
        classes=dict(zip(classes.tolist(), counts.tolist(), strict=True)),
        duplicates=int((dataset.copies != np.arange(n)).sum()),
        missing=int(np.isnan(values).sum()) if values.dtype.kind == "f" else 0,
        dropped=[*dataset.card.get("dropped", []), *_unused_rows(dataset)],
        unlabelled=dataset.card.get("unlabelled", 0),
        categories={name: len(each) for name, each in categories.items()},
        credit=spec["credit"],
        licence=spec["licence"] or "none known",
        note=" ".join(filter(None, notes)),
        checksums=(sums or {"content": _content_checksum(dataset)})
        | ({"events": spec["events"]["fingerprint"]} if spec["events"] else {}),
    )


def _file_checksums(files: list[Path]) -> dict[str, str]:
    """By name, or by the path from their common folder, so that a card names no machine."""
    if len({file.name for file in files}) == len(files):
        return {file.name: checksum(file) for file in files}
    folder = commonpath(files)
    return {file.relative_to(folder).as_posix(): checksum(file) for file in files}


def _runs(dataset: Dataset) -> Iterator[str]:
    if dataset.is_log and dataset.times is not None:
        whole = Timeline.of(dataset)
        runs = np.count_nonzero(whole.age == 0)
        broken = Timeline.of(dataset, whole.usual_step(dataset.times))
        yield f"Runs: {runs:,}."
        if breaks := np.count_nonzero(broken.age == 0) - runs:
            yield f"Breaks of over {BREAK} usual steps, each of which starts a new run: {breaks:,}."


def _unused_rows(dataset: Dataset) -> Iterator[str]:
    if dataset.divisions is not None and (unused := (dataset.divisions[0] == UNUSED).sum()):
        yield f"Validation rows, which no protocol uses: {unused}."
    copies = (dataset.copies != np.arange(len(dataset))).sum()
    if copies and not dataset.keep_duplicates:
        yield f"Duplicates, which drawn splits leave out: {copies}."
    conflicts = (dataset.labels[dataset.copies] != dataset.labels).sum()
    if conflicts and not dataset.keep_duplicates:
        yield (
            f"{conflicts} duplicates have another label than their first copy. Drawn splits "
            "keep one copy, with a label drawn at random from the copies'."
        )


def _unseen_categories(dataset: Dataset) -> Iterator[str]:
    """The rows whose category no model can have met, since no row that can train has it."""
    if not isinstance(table := dataset.payload, Table):
        return
    trains, tested, which = ~np.isin(dataset.labels, dataset.anomalies), slice(None), "normal"
    if dataset.divisions is not None:
        trains &= dataset.divisions[0] == TRAIN
        tested, which = dataset.divisions[0] == TEST, "training"
    for at, name in enumerate(table.columns):
        if name in table.categories:
            codes = dataset.values[:, at]
            if count := (~np.isin(codes, codes[trains]) & ~np.isnan(codes))[tested].sum():
                yield f"{count} rows have a category of {name!r} that no {which} row has."


def _content_checksum(dataset: Dataset) -> str:
    digest = sha256()
    if isinstance(dataset.payload, ImageFiles):
        for content in dataset.values:
            digest.update(loaded(content))
    elif isinstance(dataset.payload, Texts):
        digest.update("\n".join(dataset.values).encode())
    else:
        digest.update(np.ascontiguousarray(dataset.values).data)
    return f"sha256:{digest.hexdigest()}"

"""A user's table as a dataset: which column is what."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from knfst.data.dataset import UNLABELLED, Card, Dataset, Notation, division_named
from knfst.data.payloads import Payload, Table, Texts
from knfst.data.strings import string_array
from knfst.data.tables import columns
from knfst.data.tables.cells import LABELS, ROW_NAMES, Cells, Column
from knfst.data.tables.columns import MAX_CATEGORIES, MISSING, Missing
from knfst.data.tables.header import Dialect
from knfst.data.tables.joined import read_joined
from knfst.data.tables.times import as_times, has_zone, joined
from knfst.errors import InputError
from knfst.schema import nearest

ROLES = ("label", "id", "group", "split", "text")


def read_table(
    paths: list[Path],
    drop: Sequence[str] = (),
    categorical: Sequence[str] = (),
    missing: Sequence[str] | None = None,
    letter_case: str | None = None,
    decimal: str | None = None,
    format: str | None = None,
    time: Any = (),
    time_format: str | None = None,
    labels: bool = False,
    sides: list[int] | None = None,
    ignores_labels: bool = False,
    **settings: Any,
) -> Dataset:
    """`settings` are the roles and the dialect. For `paths` and `sides`, see `read_joined`."""
    given = {key: settings.pop(key) for key in ROLES if key in settings}
    clocks = list(time) if isinstance(time, list | tuple) else [time]
    mentioned = [*given.values(), *clocks, *drop, *categorical]
    names = [given["label"]] if "label" in given else mentioned
    dialect = Dialect(names, "label" in given, has_text="text" in given, **settings)
    cells, division = read_joined(paths, sides or [1] * len(paths), format, dialect)
    if not len(cells.table):
        raise InputError("it has no rows.")
    dropped, markers = cells.dropped, Missing(missing)
    if ROW_NAMES in cells.names:
        given.setdefault("id", ROW_NAMES)
    roles = {key: _name(cells, name, key) for key, name in given.items()}
    notation: Any = {key: roles[key] for key in ("label", "id", "text", "group") if key in roles}
    notation["file_columns"] = [name for name in cells.names if name != LABELS]
    roles |= {"label": _name(cells, LABELS, "labels")} if labels else {}
    clocks = [_name(cells, name, "time") for name in clocks]
    unwanted = [_name(cells, name, "drop") for name in drop]
    declared = {*cells.categorical, *(_name(cells, name, "categorical") for name in categorical)}
    candidates, remarks = _candidates(cells, [*roles.values(), *clocks], unwanted)

    classes, is_labelled = np.full(n := len(cells.table), UNLABELLED), np.ones(n, bool)
    if has_labels := "label" in roles and not ignores_labels:
        classes, is_labelled = _labels(cells.column(roles["label"]), markers, letter_case)
        if roles["label"] not in declared:
            _require_classes(roles["label"], classes[is_labelled])
    if unlabelled := int((~is_labelled).sum()):
        dropped.append(f"Rows without a label: {unlabelled}.")
        cells, classes = cells.take(np.flatnonzero(is_labelled)), classes[is_labelled]
        division = None if division is None else division[:, is_labelled]
    payload: Payload
    if "text" in roles:
        dropped += [f"Columns beside the text: {', '.join(candidates)}."] * bool(candidates)
        payload = Texts(cells.column(roles["text"]).row_texts())
    else:
        features = [cells.column(name) for name in candidates]
        undeclared = [column.numeric for column in features if column.name not in declared]
        decimal = decimal or columns.decimal_mark(undeclared, markers, cells.separator)
        payload, units = _features(features, declared, markers, decimal, letter_case == "keep")
        if not has_labels:  # with them, a total is a row without a label
            _refuse_total(payload, cells)
        numeric = (c for c in undeclared if c.is_text and c.name not in payload.categories)
        has_thousands = any(columns.contains(c, columns.OTHER_MARK[decimal]) for c in numeric)
        notation |= Notation(decimal=decimal, units=units, has_thousands=has_thousands)
        if blank := sorted(set(candidates) - set(payload.columns), key=candidates.index):
            dropped.append(f"Empty columns: {', '.join(blank)}.")
        if units:
            remarks.append(f"Units: {', '.join(f'{k} in {unit}' for k, unit in units.items())}.")
    named = {
        key: _complete(cells.column(roles[key]), key, key == "group" and letter_case != "keep")
        for key in roles.keys() & {"id", "group", "split"}
    }
    if "split" in named:
        division = division_named(named["split"], cells.place)
    times = None
    if clocks:
        clock = joined([cells.column(name) for name in clocks])
        times, pattern = as_times(clock, markers, decimal or ".", time_format)
        notation |= {"time": clocks} | ({"time_format": pattern} if pattern else {})
        notation |= {"has_zone": True} if pattern and has_zone(clock) else {}
    return Dataset(
        payload,
        classes,
        ids=named.get("id", np.empty(0)),
        groups=named.get("group"),
        divisions=division,
        times=times,
        card=Card(dropped=dropped, unlabelled=unlabelled, remarks=remarks),
        notation=notation,
        files=cells.files,
        file_rows=np.flatnonzero(is_labelled) if unlabelled and "id" not in named else None,
    )


def _name(cells: Cells, name: Any, key: str) -> str:
    names = [own for own, written in cells.names.items() if written not in ("", ROW_NAMES, LABELS)]
    ends = dict(zip(("first", "last"), names[:1] + names[-1:], strict=False))
    if found := cells.find(name) or ends.get(name):
        return found
    if key == "drop" and f"{name}[0]" in cells.names:
        return str(name)
    hint = nearest(name, names) or f" It has: {', '.join(names)[:400]}."
    raise InputError(f"`{key}` names no column: {name!r}.{hint}")


def _candidates(cells: Cells, roles: list[str], unwanted: list[str]) -> tuple[list[str], list[str]]:
    """The columns that are left as features, and remarks on them."""
    names, remarks, taken = [], [], {*roles, *unwanted, ROW_NAMES}
    if unnamed := list(cells.names.values()).count(""):
        cells.dropped.append(f"Columns without a name: {unnamed}.")
    if unwanted:
        cells.dropped.append(f"Columns under drop: {', '.join(unwanted)}.")
    for name, written in cells.names.items():
        is_unwanted = written in unwanted or written.partition("[")[0] in unwanted
        if not written or name in taken or is_unwanted:
            continue
        if name == written:
            names.append(name)
        elif cells.column(name).cells.equals(cells.column(written).cells):
            cells.dropped.append(f"A second copy of the column {written}.")
        elif written in taken:
            raise InputError(
                f"two different columns are called {written!r}. Rename one, or list {name!r} "
                "under `drop`."
            )
        else:
            names.append(name)
            remarks.append(f"A further column called {written} is read as {name}.")
    return names, remarks


def _complete(column: Column, key: str, fold_case: bool) -> np.ndarray:
    if len(empty := column.texts[column.texts == ""]):
        raise InputError(f"the `{key}` column is empty in {column.where(empty)}.")
    return column.row_names(fold_case)


def _labels(
    column: Column, markers: Missing, letter_case: str | None
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's label, and whether it has one."""
    labels = Missing(markers.given or ()).removed(column.names)
    if labels.empty:
        raise InputError(f"it has no rows with a label in the column {column.name!r}.")
    doubtful = labels[labels.str.lower().isin(MISSING)]
    if markers.given is None and len(doubtful):
        raise InputError(
            f"the label {doubtful.iloc[0]!r} in {column.where(doubtful)} can be a class or "
            "missing. List it under `missing` to drop such rows, or give a list without it."
        )
    usual = labels.groupby(labels.str.casefold()).transform("first")
    if letter_case is None and len(odd := labels[labels != usual]):
        raise InputError(
            f"the labels {usual[odd.index[0]]!r} and {odd.iloc[0]!r} ({column.where(odd)}) differ "
            "only in letter case. Set `letter_case` to ignore (one class) or keep (two)."
        )
    chosen = (usual if letter_case == "ignore" else labels).reindex(column.texts.index).fillna("")
    return column.spread(string_array(chosen.tolist())), column.spread(chosen.to_numpy() != "")


def _require_classes(name: str, labels: np.ndarray) -> None:
    counts = pd.Series(labels).value_counts()
    numbers = pd.to_numeric(counts.index.str.replace(",", "."), errors="coerce").to_numpy(float)
    most = len(counts) / 10 if (numbers % 1 > 0).any() else len(labels) / 2
    if np.isfinite(numbers).all() and (counts == 1).sum() > max(10, most):
        raise InputError(
            f"the `label` {name!r} is a measurement: it has {len(counts):,} different numbers in "
            f"{len(labels):,} rows. Name a column of classes, or leave `label` out. If these are "
            "classes, list the column under `categorical` too."
        )


def _features(
    features: list[Column], declared: set[str], markers: Missing, decimal: str, keep_case: bool
) -> tuple[Table, dict[str, str]]:
    """The columns that hold anything, as numbers or as codes of categories, and their units."""
    values = np.empty((len(features[0].cells) if features else 0, len(features)))
    names, units, categories = list[str](), dict[str, str](), dict[str, list[str]]()
    for column in features:
        name = column.name
        read = None if name in declared else columns.as_numbers(column.numeric, markers, decimal)
        if read is None:
            numbers, found = columns.as_codes(column, markers, keep_case, name in declared)
            _check_categories(name, found, numbers, name in declared)
            categories |= {name: found} if found else {}
        else:
            numbers, unit = read
            _check_numbers(name, numbers)
            units |= {name: unit} if unit else {}
        if not np.isnan(numbers).all():
            values[:, len(names)] = numbers
            names.append(name)
    if not names:
        raise InputError("no column is left as a feature.")
    return Table(np.ascontiguousarray(values[:, : len(names)]), names, categories), units


def _refuse_total(table: Table, cells: Cells) -> None:
    is_filled = ~table.categorical & ~np.isnan(table.values[-1])
    others, last = table.values[:-1], table.values[-1, is_filled]
    is_sum = len(others) > 8 and np.allclose(last, np.nansum(others, 0)[is_filled], 1e-3, 0)
    if is_sum and (last > 2 * np.fmax.reduce(np.abs(others))[is_filled]).any():
        raise InputError(f"{cells.place(len(others))} is the total of the others. Delete it.")


def _check_categories(name: str, found: list[str], codes: np.ndarray, declared: bool) -> None:
    most = MAX_CATEGORIES if declared else max(20, np.isfinite(codes).sum() / 2)
    if len(found) > min(most, MAX_CATEGORIES):
        allowed = "" if len(found) > MAX_CATEGORIES else " or `categorical`"
        raise InputError(
            f"column {name!r} holds {len(found)} different texts, such as {found[0][:40]!r}. "
            f"Name it as `id`, `group` or `text`, or list it under `drop`{allowed}."
        )


def _check_numbers(name: str, numbers: np.ndarray) -> None:
    filled = numbers[~np.isnan(numbers)]
    is_exact = len(filled) > 20 and abs(filled[0]) < 2**53
    is_counter = is_exact and (filled[1:] == filled[:-1] + 1).all()
    if is_counter or (len(filled) and re.fullmatch(r"(?i)id|unnamed: \d+", name)):
        raise InputError(
            f"column {name!r} identifies the rows, and would leak their order into the features. "
            "Name it as `id` or `time`, or list it under `drop`."
        )

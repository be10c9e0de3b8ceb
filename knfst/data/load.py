"""Reading a dataset with its reader, and adding what all datasets have: ids, copies and a card."""

from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np

from knfst.data.dataset import Dataset, first_equal
from knfst.data.specs import checksum, resolve_dataset
from knfst.errors import InputError
from knfst.references import resolve


def load_dataset(entry: str | dict[str, Any]) -> Dataset:
    """The dataset of a config's entry, such as "usps", downloaded if need be."""
    from knfst.data.download import fetch

    spec = resolve_dataset(entry)
    return read_dataset(spec, [Path(spec["path"])] if spec["path"] else fetch(spec["files"]))


def read_dataset(spec: dict[str, Any], paths: list[Path]) -> Dataset:
    try:
        return _completed(resolve(spec["reader"])(paths, **spec["options"]), spec, paths)
    except (InputError, OSError) as error:
        source = f" ({spec['path']})" if spec["path"] else ""
        raise InputError(f"Dataset {spec['name']!r}{source}: {error}") from None


def _completed(dataset: Dataset, spec: dict[str, Any], paths: list[Path]) -> Dataset:
    values, labels, n = dataset.values, dataset.labels.astype(str), len(dataset.labels)
    classes, counts = np.unique(labels, return_counts=True)
    if len(classes) < 2:
        raise InputError(
            f"a benchmark needs two classes, and it has {classes.tolist() or 'no rows'}."
        )
    if unknown := [label for label in spec["anomalies"] if label not in classes]:
        raise InputError(f"`anomalies` names {unknown[0]!r}. Its classes: {classes.tolist()}")
    copies = dataset.copies if len(dataset.copies) else _copies(values)
    dropped = list(dataset.card.get("dropped", []))
    if conflicts := int((labels[copies] != labels).sum()):
        dropped.append(
            f"{conflicts} repeated rows have another label than their first copy, which is the one "
            "that drawn splits keep."
        )
    sums = {path.name: checksum(path) for path in paths if path.is_file()}
    card = {
        "rows": n,
        "features": values.shape[1] if dataset.kind == "table" else None,
        "classes": dict(zip(classes.tolist(), counts.tolist(), strict=True)),
        "duplicates": int((copies != np.arange(n)).sum()),
        "missing": int(np.isnan(values).sum()) if values.dtype.kind == "f" else 0,
        "dropped": dropped,
        "categories": dataset.card.get("categories", {}),
        **{key: spec[key] for key in ("credit", "licence", "note")},
        "checksums": sums or {"content": _content_checksum(dataset)},
    }
    return replace(
        dataset,
        labels=labels,
        ids=dataset.ids if len(dataset.ids) else np.arange(n).astype(f"U{len(str(n))}"),
        copies=copies,
        anomalies=[c for c in classes.tolist() if c not in spec["normal"]]
        if spec["normal"]
        else spec["anomalies"],
        image_shape=spec["image_shape"],
        columns=dataset.columns or [str(at + 1) for at in range(card["features"] or 0)],
        keep_duplicates=spec["keep_duplicates"],
        card=card,
    )


def _copies(values: np.ndarray) -> np.ndarray:
    if values.dtype.kind == "f":  # one bit pattern for zero, and one for NaN
        values = np.where(np.isnan(values), np.nan, values + 0.0)
    rows = np.ascontiguousarray(values)
    return first_equal(rows.view(f"V{rows[0].nbytes}")[:, 0])


def _content_checksum(dataset: Dataset) -> str:
    content = dataset.values if dataset.encoded is None else dataset.encoded
    return f"sha256:{sha256(np.ascontiguousarray(content).data).hexdigest()}"

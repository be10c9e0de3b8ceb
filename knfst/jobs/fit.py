"""One job: a method's grid on a batch of splits, written as metrics and scores."""

import json
from contextlib import nullcontext
from pathlib import Path
from time import process_time
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knfst.data.dataset import Dataset
from knfst.evaluation.inputs import Inputs, split_seed
from knfst.evaluation.machine import describe_machine
from knfst.evaluation.metrics import detection_metrics
from knfst.evaluation.splits import Split, load_splits
from knfst.evaluation.sweep import Outcome, sweep
from knfst.files import atomic, write_json
from knfst.methods.grids import grid_points
from knfst.methods.training import Fold
from knfst.references import resolve

PICTURED_ROWS = 600


def evaluate(
    inputs: Inputs, splits: dict[int, Split], method: dict[str, Any], seed: int, max_held_out: int
) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    """The job's record (metric rows, skips, the null-space picture), and its score columns."""
    dataset = inputs.dataset
    record: dict[str, Any] = {"rows": [], "skipped": [], "null_space": None, "cpu_seconds": 0.0}
    reasons = {number: _unsuitable(method, dataset, split) for number, split in splits.items()}
    record["skipped"] = [reason for reason in reasons.values() if reason]
    if all(reasons.values()):
        return record, {}
    columns = []
    function, plugin = resolve(method["function"]), method["plugin"]
    shortcut = resolve(method["shortcut"]) if method["shortcut"] else None
    with function(**plugin) if plugin else nullcontext(function) as score:
        for number, split in splits.items():
            if reasons[number]:
                continue
            own_seed = split_seed(seed, number)
            train, test, diagonal = inputs.matrices(number, split, own_seed)
            points, default = grid_points(method, len(split.classes), diagonal is not None)
            names = split.train if dataset.groups is None else dataset.groups[split.train]
            groups = np.unique(names, return_inverse=True)[1]
            start = process_time()
            fold = Fold(train, split.codes, test, points, own_seed, diagonal)
            outcomes, selected = sweep(fold, score, default, groups, max_held_out, shortcut)
            record["cpu_seconds"] += process_time() - start

            labels = dataset.labels[split.test]
            record["rows"] += [
                {"split": number, "is_default": at == default, "is_selected": at == selected}
                | _measures(outcome, split, labels)
                for at, outcome in enumerate(outcomes)
            ]
            chosen = None if selected is None else outcomes[selected]
            columns.append(
                {
                    "split": np.full(len(labels), number, dtype=np.int32),
                    "id": dataset.ids[split.test],
                    "label": labels,
                    "novel": split.novel,
                    "default": _scores(outcomes[default], len(labels)),
                    "selected": _scores(chosen, len(labels)),
                }
            )
            if number == 0:
                record["null_space"] = _picture(chosen or outcomes[default], split, labels)
    return record, {key: np.concatenate([part[key] for part in columns]) for key in columns[0]}


def run_job(
    source: str,
    splits: str,
    values: str | None,
    stored: str | None,
    task: dict[str, Any],
    metrics: str,
    scores: str,
) -> None:
    inputs = Inputs(Dataset.load(Path(source)), task["learn"], values, stored)
    batch = load_splits(splits, *task["batch"])
    record, columns = evaluate(inputs, batch, task["method"], task["seed"], task["max_held_out"])
    arrays: dict[str, Any] = columns
    with atomic(scores) as partial:
        np.savez_compressed(partial, **arrays)
    write_json(metrics, record | {"machine": describe_machine()})


def _unsuitable(method: dict[str, Any], dataset: Dataset, split: Split) -> str | None:
    if dataset.kind == "kernel" and method["needs_rows"]:
        return "it needs feature rows, and the dataset is a kernel matrix"
    if len(split.classes) == 1 and method["needs_classes"]:
        return "it needs two known classes"
    return None


def _measures(outcome: Outcome, split: Split, labels: NDArray[np.str_]) -> dict[str, Any]:
    row = {
        "params": json.dumps(outcome.point, sort_keys=True, ensure_ascii=False),
        "status": outcome.status,
        "reason": "; ".join(outcome.remarks),
        "validation_auc": outcome.validation_auc,
        "select_seconds": outcome.select_seconds,
        "n_known": len(split.classes),
        "n_train": len(split.train),
        "n_test": len(split.test),
    }
    if outcome.scored is None:
        return row
    if outcome.scored.nearest is not None and len(split.classes) > 1:
        correct = split.classes[outcome.scored.nearest] == labels
        row["accuracy"] = float(correct[~split.novel].mean())
    times = {f"{stage}_seconds": seconds for stage, seconds in outcome.bill.seconds.items()}
    return row | times | detection_metrics(split.novel, outcome.scored.novelty)


def _scores(outcome: Outcome | None, count: int) -> NDArray[np.float64]:
    return outcome.scored.novelty if outcome and outcome.scored else np.full(count, np.nan)


def _picture(outcome: Outcome, split: Split, labels: NDArray[np.str_]) -> dict[str, Any] | None:
    if outcome.scored is None or outcome.scored.null_space is None:
        return None
    targets, coordinates = outcome.scored.null_space
    shown = np.random.default_rng(0).permutation(len(labels))[:PICTURED_ROWS]
    return {
        "targets": targets.tolist(),
        "classes": split.classes.tolist(),
        "coordinates": coordinates[shown].tolist(),
        "labels": labels[shown].tolist(),
    }

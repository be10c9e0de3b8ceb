"""A protocol as planning hands it to a job. config/keys/protocols.md explains each setting."""

from typing import Literal, TypedDict

# What a protocol needs of a dataset: classes to take as known or novel, rows that are labelled as
# anomalies, or a division of its own.
Need = Literal["classes", "anomalies", "division"]


class Settings(TypedDict, total=False):
    """Each protocol has only the settings that apply to it."""

    repeats: int
    train_fraction: float
    train_per_class: int | None
    max_train: int | None
    max_test: int | None
    normal_classes: list[str | int] | None
    known_classes: int | None
    min_novel_classes: int | None
    class_sets: list[list[str | int]] | None
    contamination: float
    anomaly_fraction: float | None
    contaminated: bool | None
    train_rows: int | str | None


class SweepPoint(TypedDict):
    name: str
    key: str
    value: float | None  # a `max_train` of None is no cap, and so the largest value


class Sweep(SweepPoint):
    largest: float | None


class ProtocolSpec(TypedDict):
    name: str
    kind: str  # its name in the registry
    function: str
    needs: Need
    settings: Settings
    sweep: Sweep | None

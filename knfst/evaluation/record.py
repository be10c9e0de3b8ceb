"""What a fit job stores beside its scores. All of it is plain JSON."""

from typing import NotRequired, TypedDict

from knfst.plugins.observation import Observation


class MetricRow(TypedDict):
    """One grid point on one split. It also has a key for each metric that could be measured."""

    split: int
    is_default: bool
    is_selected: bool
    params: str  # as JSON
    status: str
    reason: str
    validation_auc: float | None
    fit_seconds: float | None
    score_seconds: float | None
    select_seconds: float | None
    n_known: int
    n_train: int
    n_test: int


class NullSpacePicture(TypedDict):
    """Each class's target, and the coordinates and labels of some test rows."""

    targets: list[list[float]]
    classes: list[str]
    coordinates: list[list[float]]
    labels: list[str]


class DefectRow(TypedDict):
    """The pixel metrics of one kind of defect beside the known photos, on one split."""

    novel_class: str
    pixel_auc: float
    aupro: float


class ShownPhoto(TypedDict):
    """`photo` and `mask` are small image files in base64. `scores` are those of its patches."""

    id: str
    is_flagged: bool | None
    photo: str
    mask: str | None
    scores: list[list[float]]


class FitRecord(TypedDict):
    rows: list[MetricRow]
    findings: list[Observation]
    skipped: list[str]  # the reason, for each split that the method cannot run on
    null_space: NullSpacePicture | None  # of the first split
    defects: NotRequired[list[DefectRow]]  # at the headline point, as is the gallery
    gallery: NotRequired[list[list[ShownPhoto]]]  # the first split's hits, misses and false alarms
    mask_faults: NotRequired[str]  # among the first split's test photos
    cpu_seconds: float

"""A warning that a number may mislead, as the audit and the fits record it."""

from typing import NotRequired, TypedDict


class Finding(TypedDict):
    """Without `protocol` it bears on all of the dataset's results."""

    id: str  # such as parts/id_column/serial; a config's `silence` lists these
    dataset: str
    message: str  # names the column or rows, and the setting that mends it
    protocol: NotRequired[str]
    method: NotRequired[str]
    unranked: NotRequired[bool]  # the method's scores there are kept out of rankings and tests

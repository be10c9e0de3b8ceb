"""What the probe saw of a detector, as a fit stores it."""

from typing import NotRequired, TypedDict


class Observation(TypedDict):
    """A finding without its place or its message."""

    id: str  # such as score_sign
    cause: NotRequired[str]
    unranked: NotRequired[bool]
    output: NotRequired[str]
    higher_is: NotRequired[str]

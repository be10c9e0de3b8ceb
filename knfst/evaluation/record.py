"""What a fit job stores beside its scores."""

from typing import NotRequired, TypedDict


class FitFinding(TypedDict):
    """A finding without its place, since a fit does not know the names in the config."""

    id: str  # its kind, such as score_sign
    message: str
    unranked: NotRequired[bool]

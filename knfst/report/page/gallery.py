"""What the scoring page shows of a flagged photo."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class Inspected:
    """`pictures` are the photo, its map and the nearest good photo, as JPEG files in base64."""

    verdict: pd.Series
    pictures: list[str]

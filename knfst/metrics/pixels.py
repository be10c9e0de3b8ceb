"""How well heat maps find the defective pixels that masks mark."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

HIGHEST_RATE = 0.3


def pixel_metrics(masks: Sequence[np.ndarray], maps: Sequence[np.ndarray]) -> dict[str, float]:
    """The pixels' AUC, and the AUPRO of Bergmann et al. (2021). Both are exact, with ties.

    Each is a mean of the area under each defective pixel's own curve. AUPRO weighs the pixels so
    that every 8-connected region counts alike.
    """
    pairs, shares = list(zip(masks, maps, strict=True)), []
    if not any(mask.any() for mask in masks) or all(mask.all() for mask in masks):
        return {}
    for mask in masks:
        regions = ndimage.label(mask, np.ones((3, 3)))[0][mask]
        shares.append(1 / np.bincount(regions)[regions])
    sound = np.concatenate([scores[~mask] for mask, scores in pairs])
    sound.sort()
    defective = np.concatenate([scores[mask] for mask, scores in pairs])
    above = 1 - np.searchsorted(sound, defective, "right") / len(sound)
    as_high = 1 - np.searchsorted(sound, defective, "left") / len(sound)
    overlap = np.average(_areas(above, as_high, HIGHEST_RATE), weights=np.concatenate(shares))
    return {"pixel_auc": float(_areas(above, as_high, 1).mean()), "aupro": float(overlap)}


def _areas(starts: np.ndarray, ends: np.ndarray, limit: float) -> np.ndarray:
    """The mean height up to `limit` of curves that rise from 0 to 1 between two rates."""
    rise = np.minimum(ends, limit) - np.minimum(starts, limit)
    slope = rise**2 / 2 / np.where(rise > 0, ends - starts, 1)
    return np.asarray((slope + np.maximum(limit - ends, 0)) / limit)

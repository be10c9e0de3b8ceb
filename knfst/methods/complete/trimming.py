"""Taking suspected anomalies out of the training rows, and setting a threshold in spite of it."""

import numpy as np

from knfst.methods.core.grouping import Codes, members_of
from knfst.methods.core.model import LeftOut
from knfst.methods.core.neighbours import Ties
from knfst.methods.core.training import Training
from knfst.methods.linalg.sampling import evenly_spaced

# Tukey's fence for far outliers, in interquartile ranges of the scores' logarithms.
_FENCE = 3.0


def suspects(training: Training, share: float) -> np.ndarray:
    """A mask of the ⌊share × n⌋ rows of each class that are farthest from that class.

    A row's distance is to its (⌊share × n⌋ + 1)-th neighbour, so anomalies cannot vouch for each
    other even if they are all alike.
    """
    suspected = np.zeros(len(training), dtype=bool)
    for members in members_of(training.codes):
        if count := int(round(share * len(members), 9)):
            part = training.part(members)
            blocks = part.held_out().distances(part.euclidean_rows())
            # Position 0 is the row itself.
            radii = [np.partition(D, count + 1, axis=1)[:, count + 1].copy() for _, D in blocks]
            nearer = Ties(part.precedence).smallest(np.concatenate(radii)[None], len(part) - count)
            suspected[np.delete(members, nearer[0])] = True
    return suspected


def with_clean_suspects(kept: LeftOut, scores: np.ndarray, codes: Codes, n_kept: int) -> LeftOut:
    """The kept rows' left-out scores, with those of the removed rows that may well be clean.

    Trimming also removes the outermost clean rows, and a threshold without them would flag far too
    many. So a removed row counts unless its score is a far outlier. Where `kept` is a sample of
    the `n_kept` rows, the removed rows are sampled at the same rate.
    """
    order = np.argsort(scores)
    sample = evenly_spaced(order, max(1, round(len(scores) * len(kept.scores) / n_kept)))
    lower, upper = np.quantile(np.log(np.r_[kept.scores, scores[sample]]), [0.25, 0.75])
    clean = sample[np.log(scores[sample]) <= upper + _FENCE * (upper - lower)]
    return LeftOut(np.r_[kept.scores, scores[clean]], np.r_[kept.codes, codes[clean]])

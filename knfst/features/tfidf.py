"""Word counts of texts, weighted by how rare each word is in training, as sparse rows."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix


@dataclass(frozen=True)
class Vocabulary:
    columns: dict[str, int]
    weights: np.ndarray  # of each column; the last stands for every term that training lacks
    ngrams: int

    def transform(self, values: np.ndarray) -> csr_matrix:
        """Rows at length 1, with the length of a text's new terms in the last column.

        Were new terms left out, a text made of them would be all zeros, and so nearer to every
        training text than those are to each other.
        """
        new = len(self.columns)
        indices: list[int] = []
        counts: list[float] = []
        starts = [0]
        for text in values:
            terms = Counter(_terms(text, self.ngrams))
            row = {
                self.columns[term]: float(n) for term, n in terms.items() if term in self.columns
            }
            if squares := sum(n**2 for term, n in terms.items() if term not in self.columns):
                row[new] = squares**0.5
            indices += row
            counts += row.values()
            starts.append(len(indices))
        weighted = np.array(counts) * self.weights[indices]
        weighted /= np.repeat(np.sqrt(np.add.reduceat(weighted**2, starts[:-1])), np.diff(starts))
        return csr_matrix((weighted, indices, starts), (len(values), new + 1)).sorted_indices()


def tfidf(
    values: np.ndarray, train: np.ndarray, *, categorical: np.ndarray | None, seed: int, ngrams: int
) -> Vocabulary:
    """A term in d of the n training texts has the weight 1 + log((1 + n) / (1 + d))."""
    texts_with = Counter(term for text in values[train] for term in set(_terms(text, ngrams)))
    terms = sorted(texts_with)
    weights = 1 + np.log((1 + len(train)) / (1 + np.array([*map(texts_with.get, terms), 0])))
    return Vocabulary({term: column for column, term in enumerate(terms)}, weights, ngrams)


def _terms(text: str, ngrams: int) -> list[str]:
    """Words, and runs of up to `ngrams` of them. A text without words has one empty term."""
    words = re.findall(r"\w+", unicodedata.normalize("NFKC", text).casefold())
    spans = ((at, at + n) for n in range(2, ngrams + 1) for at in range(len(words) - n + 1))
    return [*words, *(" ".join(words[start:stop]) for start, stop in spans)] or [""]

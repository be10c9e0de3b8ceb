"""The config's `figures:` settings, and each method's look."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Any

# Okabe and Ito's palette and Paul Tol's. No palette keeps sixteen colours apart for every
# reader, so markers and line styles differ too.
KNOWN, NOVEL, INK, FAINT = "#0072B2", "#D55E00", "#222222", "#BBBBBB"
PALETTE = (
    *("#0072B2", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#332288"),
    *("#999933", "#882255", "#44AA99", "#777777", "#117733"),
)
MARKERS = "osD^vP<>Xph*d"
LINES = ("-", "--", "-.", ":")


@dataclass(frozen=True)
class Style:
    """Sizes are in inches, and the font size in points."""

    width: float = 6.5
    height: float = 4.0
    font: str = "DejaVu Sans"
    font_size: float = 8
    formats: Sequence[str] = ("png", "pdf")
    dpi: int = 150
    max_detailed: int = 12

    def rc(self) -> dict[Any, Any]:
        return {
            "font.family": self.font,
            "font.size": self.font_size,
            "text.parse_math": False,
            "axes.titlesize": "medium",
            "figure.labelsize": "medium",
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.linewidth": 0.6,
            "axes.axisbelow": True,
            "grid.color": "#E6E6E6",
            "grid.linewidth": 0.6,
            "lines.linewidth": 1.2,
            "lines.markersize": 4.5,
            "legend.frameon": False,
            "legend.handlelength": 2.8,
            "pdf.fonttype": 42,  # many publishers refuse Type 3 fonts
            "ps.fonttype": 42,
            "svg.hashsalt": "knfst",
        }


@dataclass(frozen=True)
class Look:
    colour: str
    marker: str
    line: str

    def points(self) -> dict[str, Any]:
        return {"color": self.colour, "marker": self.marker, "linestyle": "none"}

    def curve(self) -> dict[str, Any]:
        return {"color": self.colour, "marker": self.marker, "linestyle": self.line}


Looks = dict[str, Look]
LOOKS = {
    "knfst": Look("#D55E00", "o", "-"),
    "knfst_nystrom": Look("#CC6677", "h", "--"),
    "knfst_local": Look("#661100", "*", "-."),
    "kpca": Look("#0072B2", "s", "-"),
    "kpca_per_class": Look("#56B4E9", "D", "--"),
    "kpca_nystrom": Look("#6699CC", "d", "-."),
    "ocsvm": Look("#E69F00", "^", "-"),
    "ovr_svm": Look("#997700", "v", "--"),
    "gp_mean": Look("#44AA99", "<", "-."),
    "gp_variance": Look("#117733", ">", "-"),
    "parzen": Look("#CC79A7", "p", ":"),
    "knn": Look("#000000", "P", "--"),
    "lof": Look("#882255", "X", "-."),
    "iforest": Look("#999933", "d", ":"),
    "mahalanobis": Look("#332288", "*", ":"),
    "pca": Look("#888888", "h", "--"),
}


def method_looks(methods: Sequence[str]) -> dict[str, Look]:
    """A built-in name always has the same look; other names take the unused colours first."""
    taken = {LOOKS[name].colour for name in methods if name in LOOKS}
    colours = sorted((NOVEL, *PALETTE), key=lambda colour: colour in taken)
    spare = map(Look, cycle(colours), cycle(MARKERS), cycle(LINES))
    used = [LOOKS[name] for name in methods if name in LOOKS]
    fresh = (look for look in spare if look not in used)
    return {name: LOOKS.get(name) or next(fresh) for name in methods}

"""Text and tables for LaTeX, which fit a paper of one column or two."""

import re
from collections.abc import Iterator, Sequence
from textwrap import wrap

# Widths are in characters, of which about 70 fill the line of a one-column article.
MAX_WIDTH = 72
MAX_CELL = 44
MAX_LINES = 40
GAP = 2

# In the order of Unicode. LaTeX has no omicron.
_GREEK = (
    *("alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "iota", "kappa"),
    *("lambda", "mu", "nu", "xi", "-", "pi", "rho", "varsigma", "sigma", "tau", "upsilon"),
    *("phi", "chi", "psi", "omega"),
)
_SYMBOLS = (
    {chr(ord("α") + at): name for at, name in enumerate(_GREEK) if name != "-"}
    | {letter: _GREEK[ord(letter.lower()) - ord("α")].title() for letter in "ΓΔΘΛΞΠΣΥΦΨΩ"}
    | {"±": "pm", "≤": "leq", "≥": "geq", "≈": "approx", "∞": "infty", "ℓ": "ell"}
)
ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    # A row that starts with [ or * would be read as an argument of the \\ before it.
    | {character: f"{{{character}}}" for character in "[*"}
    | {character: f"$\\{name}$" for character, name in _SYMBOLS.items()}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
        "−": "$-$",
        "†": r"\rlap{$^\dagger$}",
    }
)
_MINUS = re.compile(r"(?<![\w-])-(?=\d)")


def escaped(text: str) -> str:
    return _MINUS.sub("−", text).translate(ESCAPES)


def paragraph(text: str) -> str:
    """Long names cannot be hyphenated, so a narrow column needs leave to stretch its spaces."""
    return "\\begin{sloppypar}\n" + escaped(" ".join(text.split())) + "\n\\end{sloppypar}\n"


def tabulars(
    header: list[str],
    rows: list[list[str]],
    is_numeric: list[bool],
    is_bold: list[list[bool]],
    n_labels: int,
) -> str:
    """One plain tabular or, if that would not fit a page, several that repeat the row labels.

    Each is scaled down where the line is narrower than it.
    """
    cells = [[_lines(text) for text in row] for row in [header, *rows]]
    widths = [
        max(len(line) for cell in column for line in cell) for column in zip(*cells, strict=True)
    ]
    titles = [_cell(lines, False) for lines in cells[0]]
    body = [list(map(_cell, *row)) for row in zip(cells[1:], is_bold, strict=True)]
    labels = sum(widths[:n_labels]) + GAP * n_labels
    room = max(MAX_WIDTH - labels, MAX_CELL + GAP if n_labels > 3 else MAX_WIDTH // 2)
    pieces = []
    for across in _runs([width + GAP for width in widths[n_labels:]], room):
        kept = [*range(n_labels), *(n_labels + at for at in across)]
        heights = [max(len(row[at]) for at in kept) for row in cells[1:]]
        alignment = "".join("r" if is_numeric[at] else "l" for at in kept)
        for down in _runs(heights, MAX_LINES):
            lines = [[row[at] for at in kept] for row in [titles, *(body[at] for at in down)]]
            pieces.append(_tabular(alignment, lines))
    return "% Needs \\usepackage{booktabs,graphicx}\n" + "\\medskip\n".join(pieces)


def _lines(text: str) -> list[str]:
    return wrap(text, MAX_CELL) if len(text) > MAX_CELL else [" ".join(text.split())]


def _cell(lines: list[str], bold: bool) -> str:
    text = r"\\".join(map(escaped, lines))
    if len(lines) > 1:
        text = rf"\begin{{tabular}}[t]{{@{{}}l@{{}}}}{text}\end{{tabular}}"
    return rf"\textbf{{{text}}}" if bold else text


def _runs(sizes: Sequence[int], limit: int) -> Iterator[range]:
    """Consecutive runs whose sizes add up to at most the limit; each holds at least one item."""
    start = used = 0
    for at, size in enumerate(sizes):
        if at > start and used + size > limit:
            yield range(start, at)
            start, used = at, 0
        used += size
    yield range(start, len(sizes))


def _tabular(alignment: str, rows: list[list[str]]) -> str:
    header, *body = [" & ".join(row) + r" \\" for row in rows]
    lines = [
        r"\noindent\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{alignment}}}",
        *(r"\toprule", header, r"\midrule", *body, r"\bottomrule"),
        r"\end{tabular}}\par",
    ]
    return "\n".join(lines) + "\n"

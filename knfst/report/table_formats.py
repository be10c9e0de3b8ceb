"""A table, and its text as CSV, Markdown, LaTeX and plain columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

FAILED, ABSENT = "failed", "-"
NUMBER_FORMATS = {
    "mean_rank": ".2f",
    **dict.fromkeys(["deviation", "level"], "g"),
    **dict.fromkeys(["fit_seconds", "score_seconds", "select_seconds"], ".3g"),
    **dict.fromkeys(["p", "p_holm", "friedman_p"], ".2g"),
}
LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    # A row that starts with [ or * would be read as an argument of the \\ before it.
    | {character: f"{{{character}}}" for character in "[*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


@dataclass(frozen=True)
class Table:
    """`name` is the file stem. A missing value in a `required` column is shown as failed."""

    name: str
    title: str
    caption: str
    frame: pd.DataFrame
    required: Sequence[str] = ()
    number_format: str = ".4f"

    @property
    def header(self) -> list[str]:
        return [str(column) for column in self.frame.columns]

    @property
    def is_numeric(self) -> list[bool]:
        return [any(map(_is_number, column)) for _, column in self.frame.items()]

    def rows(self) -> list[list[str]]:
        header = self.header
        return [
            [self._shown(value, column) for value, column in zip(row, header, strict=True)]
            for row in self.frame.itertuples(index=False, name=None)
        ]

    def _shown(self, value: Any, column: str) -> str:
        if pd.isna(value):
            return FAILED if column in self.required else ABSENT
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, float):
            return format(value, NUMBER_FORMATS.get(column, self.number_format))
        return " ".join(str(value).split())

    def markdown(self) -> str:
        rule = ["---:" if numeric else "---" for numeric in self.is_numeric]
        header, *rows = [list(map(_markdown_text, row)) for row in [self.header, *self.rows()]]
        return "".join(f"| {' | '.join(row)} |\n" for row in [header, rule, *rows])

    def latex(self) -> str:
        alignment = "".join("r" if numeric else "l" for numeric in self.is_numeric)
        header, *rows = [
            " & ".join(cell.translate(LATEX_ESCAPES) for cell in row) + r" \\"
            for row in [self.header, *self.rows()]
        ]
        lines = [
            r"% Needs \usepackage{booktabs,longtable}",
            rf"\begin{{longtable}}{{{alignment}}}",
            *(r"\toprule", header, r"\midrule", r"\endhead", *rows, r"\bottomrule"),
            r"\end{longtable}",
        ]
        return "\n".join(lines) + "\n"

    def plain(self) -> str:
        rows = [self.header, *self.rows()]
        specs = [
            f"{'>' if numeric else '<'}{max(map(len, column))}"
            for numeric, column in zip(self.is_numeric, zip(*rows, strict=True), strict=True)
        ]
        return "".join("  ".join(map(format, row, specs)).rstrip() + "\n" for row in rows)


def csv_text(frame: pd.DataFrame) -> str:
    """Numbers in full; text that a spreadsheet would run as a formula gets an apostrophe."""
    safe = frame.apply(
        lambda column: column if pd.api.types.is_numeric_dtype(column) else column.map(_csv_cell)
    )
    header = [_csv_cell(column) for column in frame.columns]
    return str(safe.to_csv(index=False, header=header, lineterminator="\n"))


def _csv_cell(value: Any) -> Any:
    is_formula = isinstance(value, str) and value.startswith(tuple("=+-@\t\r"))
    return f"'{value}" if is_formula else value


def _markdown_text(text: str) -> str:
    # An underscore inside a word is not markup, and names are full of them.
    return re.sub(r"[\\`*\[\]<>|$&~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and not pd.isna(value)

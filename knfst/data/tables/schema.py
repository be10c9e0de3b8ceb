"""What the columns are and how they were written: decided once, then used for all rows alike."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from knfst.data.dataset import Dataset, Notation
from knfst.data.payloads import (
    AMOUNT,
    CATEGORY,
    DATE,
    ENTITY,
    FEW_CATEGORIES,
    TEXT,
    Matrix,
    Payload,
    PixelRows,
    Table,
    Texts,
    numbered,
)
from knfst.data.specs import READER_KEYS, DatasetSpec
from knfst.data.tables import columns, records, times
from knfst.data.tables.cells import Cells
from knfst.data.tables.columns import Categories, Missing, Numbers
from knfst.data.tables.counters import counters
from knfst.data.tables.records import Dates
from knfst.errors import InputError
from knfst.schema import Entry, check, choose, load_schema

Problems = defaultdict[int, list[str]]  # by row
_SETTINGS = (*READER_KEYS, "letter_case", "rows")


@dataclass(frozen=True)
class Schema:
    """A model file holds its fields as JSON, so they keep their names."""

    kind: str
    columns: list[str]
    categories: dict[str, list[str]]
    by_position: bool  # the columns had no names
    image_shape: list[int] | None
    notation: Notation
    settings: Entry  # the config's keys that bear on new files
    overrides: list[str] = field(default_factory=list)  # the settings given for the new rows

    @classmethod
    def infer(
        cls, cells: Cells, features: list[str], declared: set[str], roles: Notation, keys: Entry
    ) -> Self:
        """Of training rows. Empty `features` are left out, and those `declared` are categories."""
        schema = cls("table", [], {}, False, None, roles.copy(), keys)
        text = roles.get("text")
        is_text_alone = "texts" in keys["infers"] and not (features and "records" in keys["infers"])
        if not is_text_alone:
            _Inference(schema, cells, declared).run([*filter(None, [text]), *features])
        if text and "texts" in keys["infers"] and not set(schema.columns) - {text}:
            schema = cls("text", [], {}, False, None, roles.copy(), keys)
        if "time" in roles:
            clock, numbers = cells.column(*roles["time"]), Converter(schema).numbers()
            format = times.time_format_of(clock, numbers, keys.get("time_format"))
            if format:
                schema.notation["time_format"] = format
            if format and times.has_zone(clock):
                schema.notation["has_zone"] = True
        return schema

    @classmethod
    def of(cls, spec: DatasetSpec, dataset: Dataset) -> Self:
        options, payload = spec["options"], dataset.payload
        names = numbered(payload.values.shape[1] if isinstance(payload, Matrix) else 0)
        table = payload if isinstance(payload, Table) else Table(np.empty((0, len(names))))
        is_table = "file_columns" in dataset.notation
        is_numbered = table.columns == names or "array_columns" in dataset.notation
        return cls(
            payload.kind,
            table.columns,
            table.categories,
            options.get("header") is False if is_table else is_numbered,
            payload.shape if isinstance(payload, PixelRows) else None,
            dataset.notation,
            {key: options[key] for key in _SETTINGS if options.get(key) is not None},
        )

    @property
    def needed(self) -> list[str]:
        return [self.notation["text"]] if self.kind == "text" else self.columns

    @property
    def numeric(self) -> list[str]:
        others = {*self.categories, *self.notation.get("dates", {})}
        return [name for name in self.columns if name not in others]

    @property
    def written(self) -> list[str]:
        """All columns of the training file."""
        return self.notation.get("file_columns") or self.notation.get("array_columns", self.needed)

    @property
    def keeps_case(self) -> bool:
        return self.settings.get("letter_case") == "keep"

    def convert(self, cells: Cells) -> tuple[Dataset, Problems]:
        """Rows without labels or ids, from cells under the columns' own names."""
        return Converter(self).convert(cells, {name: name for name in cells.names})

    def overridden(self, reader_keys: Entry) -> Self:
        """With these settings in place of the training file's. None leaves a setting as it is."""
        for key in reader_keys:
            choose(key, READER_KEYS, "The keyword", listing=False)
        given = {key: value for key, value in reader_keys.items() if value is not None}
        if not given:
            return self
        missing = given.get("missing")
        if isinstance(missing, str | int | float | tuple):
            given["missing"] = list(missing) if isinstance(missing, tuple) else [missing]
        rules = load_schema("dataset")["properties"]
        for key, value in given.items():
            check(value, rules[key], key)
        return replace(self, settings=self.settings | given, overrides=[*self.overrides, *given])

    def payload(self, values: np.ndarray) -> Payload:
        """Rows of numbers or texts, as the training rows were held."""
        if self.kind == "text":
            return Texts(values)
        if self.image_shape:
            return PixelRows(values, self.image_shape)
        return Table(values, self.columns, self.categories, self.notation.get("kinds", {}))


class _Inference:
    """Fills a schema with what each column is. It names all that it must refuse at once."""

    def __init__(self, schema: Schema, cells: Cells, declared: set[str]) -> None:
        self.schema, self.cells, self.declared = schema, cells, set(declared)
        self.missing = Missing(schema.settings.get("missing"))
        self.infers = schema.settings["infers"]
        self.units, self.dates, self.left_out = (dict[str, str]() for _ in range(3))
        roles = {schema.notation.get("text"): TEXT, schema.notation.get("entity"): ENTITY}
        self.kinds = {name: kind for name, kind in roles.items() if name}

    def run(self, features: list[str]) -> None:
        schema, cells, refusals = self.schema, self.cells, []
        self.declared |= self.kinds.keys()
        plain = [cells.column(name).numeric for name in features if name not in self.declared]
        decimal = schema.settings.get("decimal")
        decimal = decimal or columns.decimal_mark(plain, self.missing, cells.separator)
        for name in features:
            try:
                self._column(name, decimal)
            except InputError as error:
                refusals.append(str(error))
        if refusals:
            raise InputError("\nAlso, ".join(refusals))
        if "counters" in self.infers:
            width = len(cells.numbers) + len(schema.categories) + len(self.dates)
            for name in counters(cells.numbers, width, schema.settings["numeric"]):
                del cells.numbers[name]
                self.left_out[name] = "Columns that count the rows"
        if "records" in self.infers:
            for name, numbers in cells.numbers.items() if schema.categories else ():
                if records.is_amount(name, numbers):
                    self.kinds[name] = AMOUNT
            self._codes()
        used = {*cells.numbers, *schema.categories, *self.dates}
        schema.columns.extend(name for name in features if name in used)
        if not (schema.columns or "text" in schema.notation):
            raise InputError("no column is left as a feature.")
        other = columns.OTHER_MARK[decimal]
        has_thousands = any(columns.contains(cells.column(n).numeric, other) for n in cells.numbers)
        schema.notation.update(
            Notation(decimal=decimal, units=self.units, has_thousands=has_thousands)
        )
        schema.notation.update(Notation(kinds=self.kinds, dates=self.dates, left_out=self.left_out))

    def _column(self, name: str, decimal: str) -> None:
        if name in self.declared:
            self._words(name)
            return
        column, numbers = self.cells.column(name), Numbers(self.missing, decimal)
        values = numbers.plain(column.numeric)
        if values is None and "records" in self.infers:
            sample = records.sample_of(column, self.missing)
            if records.are_dates(sample):
                format = self.schema.settings.get("time_format")
                self.dates[name] = Dates.of(column, self.missing, format).format
                self.kinds[name] = DATE
                return
            if name not in self.schema.settings["numeric"] and records.are_words(sample):
                self._words(name)
                return
        if values is None:
            values = columns.as_numbers(column.numeric, numbers)
        if values is None:
            self._words(name)
        elif not np.isnan(values).all():
            columns.require_finite(column, values)
            self.cells.numbers[name] = values
            if numbers.unit:
                self.units[name] = numbers.unit

    def _words(self, name: str) -> None:
        column, is_declared = self.cells.column(name), name in self.declared
        found = columns.categories_in(column, self.missing, self.schema.keeps_case, is_declared)
        is_filled = column.texts.index.isin(self.missing.removed(column.texts).index)
        filled = int(column.spread(is_filled).sum())
        if "records" not in self.infers:
            columns.require_few(column, found, filled, is_declared)
            kind = None
        elif is_declared:
            kind = self.kinds.get(name, CATEGORY if len(found) > FEW_CATEGORIES else None)
        else:
            kind = records.kind_of(found, filled)
        if kind == records.ID:
            self.left_out[name] = "Columns of ids"
        elif found:
            self.schema.categories[name] = found
            if kind:
                self.kinds[name] = kind

    def _codes(self) -> None:
        """Numbers that are codes become categories, unless they are few and the table is plain."""
        numbers, cells = self.cells.numbers, self.cells
        codes = [
            name
            for name in numbers
            if name not in (*self.schema.settings["numeric"], *self.units)
            and records.are_codes(cells.column(name), numbers[name])
        ]
        if self.kinds or any(len(np.unique(numbers[name])) > FEW_CATEGORIES for name in codes):
            for name in codes:
                del numbers[name]
                self.declared.add(name)
                self._words(name)


class Converter:
    """It serves one source, whose decimal mark and new categories it keeps from block to block."""

    def __init__(self, schema: Schema) -> None:
        self.schema, self.units = schema, schema.notation.get("units", {})
        self.missing = Missing(schema.settings.get("missing"))
        self.decimal = schema.settings.get("decimal") or schema.notation.get("decimal", ".")
        self.time_format = schema.settings.get("time_format") or schema.notation.get("time_format")
        self.categories = {
            name: Categories(known, self.missing, schema.keeps_case)
            for name, known in schema.categories.items()
        }
        formats = schema.notation.get("dates", {})
        given = schema.settings["time_format"] if "time_format" in schema.overrides else None
        self.dates = {name: Dates(self.missing, given or own) for name, own in formats.items()}

    def numbers(self, name: str = "") -> Numbers:
        return Numbers(self.missing, self.decimal, self.units.get(name, ""))

    def convert(self, cells: Cells, own: Mapping[str, str]) -> tuple[Dataset, Problems]:
        """`own` is the cells' name for each needed column, and for the roles that they have."""
        schema, notation = self.schema, self.schema.notation
        problems: Problems = defaultdict(list)
        if schema.kind == "text":
            values = cells.column(own[notation["text"]]).row_texts()
        else:
            values = np.empty((len(cells), len(schema.columns)))
            for at, name in enumerate(schema.columns):
                if name in cells.numbers:
                    values[:, at] = cells.numbers.pop(name)
                    continue
                kind = self.categories.get(name) or self.dates.get(name) or self.numbers(name)
                values[:, at], bad_cells = kind.read(cells.column(own[name]))
                for row, what in bad_cells.items():
                    problems[row].append(cell_problem(name, what))
            values[list(cells.problems)] = np.nan
        problems.update({row: [problem] for row, problem in cells.problems.items()})
        groups = moments = None
        if notation.get("group") in own:
            groups = cells.column(own[notation["group"]]).row_names(not schema.keeps_case)
        if "time" in notation and all(name in own for name in notation["time"]):
            clock = cells.column(*(own[name] for name in notation["time"]))
            moments = times.read_times(clock, self.numbers(), self.time_format)
        categories = {name: [*each.names] for name, each in self.categories.items()}
        payload = replace(schema, categories=categories).payload(values)
        labels = np.full(len(cells), "")
        return Dataset(payload, labels, groups=groups, times=moments, files=cells.files), problems


def cell_problem(column: str, what: str) -> str:
    return f"column {column} is {what}" if column.isdecimal() else f"{column} is {what}"

"""CSV as people and spreadsheets save it."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import TextIO

from .errors import FptvError
from .files import read_text

DELIMITERS = ",;\t|"
MAX_TITLE_LINES = 50
FORMULA_STARTS = ("=", "+", "-", "@")
_NUMBER = re.compile(r"[+-]?(\d{1,30}\.?\d{0,30}|\.\d{1,30})([eE][+-]?\d{1,2})?", re.ASCII)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


@dataclass(frozen=True)
class Row:
    """One record, by lower-case column name."""

    where: str  # file and line, for messages
    cells: dict[str, str]
    delimiter: str

    def error(self, problem: str) -> FptvError:
        """Return an error that names this row."""
        return FptvError(f"{self.where}: {problem}")

    def text(self, column: str) -> str:
        """Return a cell, less the quote that keeps a spreadsheet from running it as a formula."""
        cell = self.cells.get(column, "")
        return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell

    def number(self, column: str, limit: float) -> Decimal:
        """Return a number with a decimal point or comma, at most `limit` in size."""
        cell = self.text(column)
        if "," in cell and self.delimiter == "," and _GROUPED.fullmatch(cell):
            raise self.error(f"{column} {cell!r} is ambiguous; write it with a decimal point only")
        plain = cell.replace(",", ".").replace("\N{MINUS SIGN}", "-")
        if not _NUMBER.fullmatch(plain):
            raise self.error(f"{column} {cell!r} is not a plain number")
        if abs(value := Decimal(plain)) > limit:
            raise self.error(f"{column} {cell} is out of range")
        return value

    def frame(self) -> int:
        """Return the `frame` column."""
        value = self.number("frame", 10**12)
        if value < 0 or value % 1 or _GROUPED.fullmatch(self.text("frame")):
            raise self.error(f"frame {self.text('frame')!r} must be a whole number, in digits only")
        return int(value)


def read_table(path: Path, key: str, *others: str) -> tuple[list[str], Iterator[Row]]:
    """Return the columns and rows below the first line that has the column `key`, or another."""
    text = read_text(path)
    lines = text.split("\n", MAX_TITLE_LINES)
    for index, line in enumerate(lines[:MAX_TITLE_LINES]):
        for delimiter in DELIMITERS:
            header = [name.strip().strip("\"'").strip().lower() for name in line.split(delimiter)]
            if {key, *others} & set(header) and len(header) > 1:
                named = [name for name in header if name]
                if len(set(named)) < len(named):
                    raise FptvError(f"{path}:{index + 1}: a column name is repeated")
                return header, _rows(
                    path, "\n".join(lines[index + 1 :]), index + 1, header, delimiter
                )
    raise FptvError(f"{path}: no header line with a column named {key!r} and others beside it")


def _rows(path: Path, body: str, skipped: int, header: list[str], delimiter: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(body), delimiter=delimiter, skipinitialspace=True)
    try:
        for record in reader:
            cells = [cell.strip() for cell in record]
            where = f"{path}:{skipped + reader.line_num}"
            if any(cells[len(header) :]):
                raise FptvError(f"{where}: more cells than the header has columns")
            if any(delimiter in cell and "\n" in cell for cell in record):
                raise FptvError(f"{where}: an open quote runs on from an earlier line")
            if any(cells) and [cell.lower() for cell in cells] != header:
                yield Row(where, dict(zip(header, cells, strict=False)), delimiter)
    except csv.Error as error:
        raise FptvError(f"{path}:{skipped + reader.line_num}: {error}") from error


def write_table(stream: TextIO, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write CSV in which no text can be taken for a formula."""
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(header)
    for row in rows:
        writer.writerow(
            f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell
            for cell in row
        )

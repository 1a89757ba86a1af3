"""Columns of numbers from a text file, as a program wrote it or as a spreadsheet saved it again."""

import csv
import io
import re
from collections.abc import Callable, Collection
from pathlib import Path

import numpy as np

from retrorise.errors import RetroriseError

LARGEST_FILE = 1e9
HEADER_WITHIN = 50  # lines; a title or notes may stand above it


def _not_a_number(decimal: str, grouping: str) -> re.Pattern[str]:
    whole = rf"(?:\d*|[1-9]\d{{0,2}}(?:[{grouping}]\d{{2,3}})*[{grouping}]\d{{3}})"
    number = rf"(?=.*\d)[-+]?{whole}(?:[{decimal}]\d*)?(?:[eE][-+]?\d+)?"
    return re.compile(rf"^(?!\d+$|{number}$).*", re.MULTILINE)  # bare digits are quick to pass


NOT_A_NUMBER = {".": _not_a_number(".", ","), ",": _not_a_number(",", ".")}
AS_PYTHON = {".": str.maketrans("", "", ","), ",": str.maketrans(",", ".", ".")}
TIDY = str.maketrans("−", "-", " \t'’\u00a0\u202f")


def read_columns(
    path: Path, wanted: Collection[str], keys: Collection[str]
) -> dict[str, np.ndarray]:
    """The `wanted` columns under the first line that names one of `keys`, by lower-case name.

    A file with no such line is one number a line, and comes back under the first key.
    """
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise RetroriseError(
                f"{path} is over {LARGEST_FILE / 1e9:g} GB, too large for a curve."
            )
        text = path.read_text("utf-8-sig", errors="replace")
    except OSError as error:
        raise RetroriseError(f"Cannot read {path}: {error.strerror}.") from error
    if "\0" in text:
        raise RetroriseError(f"{path} is not UTF-8 text. Save it as CSV (UTF-8).")
    lines = text.split("\n")
    first, separator, names = _header(lines, keys)
    columns = {name: names.index(name) for name in wanted if name in names}
    if repeated := [name for name in columns if names.count(name) > 1]:
        raise RetroriseError(f"{path} has two columns called {repeated[0]!r}.")
    if not any(line.strip(f' \t,;"{separator}') for line in lines[first:]):
        raise RetroriseError(f"{path} holds no finished games yet.")
    try:  # numbers as a program writes them are read many times faster
        usecols = list(columns.values()) if len(names) > 1 else None
        table = np.loadtxt(lines[first:], delimiter=separator, usecols=usecols, ndmin=2)
        if table.shape[1] != len(columns) or not np.isfinite(table).all():
            raise ValueError
    except ValueError:
        table = _read_cells(path, lines, first, separator, list(columns.values()), len(names))
    return dict(zip(columns, table.T, strict=True))


def _header(lines: list[str], keys: Collection[str]) -> tuple[int, str, list[str]]:
    """The first line of data, the separator and the columns' names."""
    for number, line in enumerate(lines[:HEADER_WITHIN]):
        for separator in "\t;,|" if len(line) < 10_000 else "":
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            names = [cell.strip().lower() for cell in cells]
            if any(key in names for key in keys):
                return number + 1, separator, names
    numeric = (n for n, line in enumerate(lines[:HEADER_WITHIN]) if re.match(r'[\s"+−.-]*\d', line))
    return next(numeric, 0), ";", [next(iter(keys))]


def _read_cells(
    path: Path, lines: list[str], first: int, separator: str, columns: list[int], width: int
) -> np.ndarray:
    rows, numbers = [], []
    reader = csv.reader(lines[first:], delimiter=separator, skipinitialspace=True)
    least = max(columns) + 1
    try:
        for cells in reader:
            number = first + reader.line_num
            if not "".join(cells).strip() or cells[0].startswith("#"):
                continue
            if len(cells) < least or "".join(cells[width:]).strip():
                raise RetroriseError(f"{path}, line {number}: {len(cells)} values, not {width}.")
            rows.append("\n".join([cells[column] for column in columns]))
            numbers.append(number)
    except csv.Error as error:
        raise RetroriseError(f"{path}, line {first + reader.line_num}: {error}.") from None
    if not rows:
        raise RetroriseError(f"{path} holds no finished games yet.")
    # One text with a cell on each line, so that each check is one pass and not a call for each.
    text = "\n".join(rows).translate(TIDY)

    def place(cell: re.Match[str]) -> str:
        line = numbers[text.count("\n", 0, cell.start()) // len(columns)]
        return f"{path}, line {line}: {cell[0][:40]!r}"

    as_python = io.StringIO(text.translate(AS_PYTHON[_decimal_mark(text, place)]))
    return np.fromiter(map(float, as_python), float).reshape(len(rows), -1)


def _decimal_mark(cells: str, place: Callable[[re.Match[str]], str]) -> str:
    """The one mark under which every line of `cells` is a number."""
    misfits = {mark: pattern.search(cells) for mark, pattern in NOT_A_NUMBER.items()}
    marks = [mark for mark, misfit in misfits.items() if misfit is None]
    if not marks:
        latest = max(filter(None, misfits.values()), key=re.Match.start)
        raise RetroriseError(
            f"{place(latest)} is not a number like the others. "
            "A curve is an episodes.csv, a monitor.csv, or one reward on each line."
        )
    if len(marks) > 1 and (doubtful := re.search("^.*,.*", cells, re.MULTILINE)):
        raise RetroriseError(
            f"{place(doubtful)} could be a decimal or thousands. Save it with decimal points "
            "and no thousands separators."
        )
    return marks[0]

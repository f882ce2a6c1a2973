"""CSV and its dialects.

Polars reads the stretches in which every line is one regular row. The `csv` module reads the others, since
it can say which line is at fault and go on after it.
"""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import TextIO

import polars as pl

from platform_aml.export import without_guard
from platform_aml.readers import limits
from platform_aml.readers.formats.encoding import opened, rest_of_line
from platform_aml.readers.formats.request import FAULT, HEADER_ROWS, LINE, Request, numbered

CUT_OFF = "the file ends in the middle of this row"
SEPARATORS = ",;\t|"
BLOCK_CHARACTERS = 2**21
# Below this, or with more columns, checking a block for regularity costs more than it saves.
SMALL_BLOCK, MOST_CHECKED_COLUMNS = 2**15, 200
csv.field_size_limit(limits.LINE_CHARACTERS)


class Lines:
    """A file's lines, counted, of which some can be put back."""

    def __init__(self, file: TextIO, request: Request) -> None:
        self.file, self.request = file, request
        self.waiting: deque[str] = deque()
        self.count = 0
        self.taken: list[str] = []
        self.had_short_row = False

    def __iter__(self) -> "Lines":
        return self

    def __next__(self) -> str:
        if not (line := self.waiting.popleft() if self.waiting else rest_of_line(self.file, self.request)):
            raise StopIteration
        self.count += 1
        self.taken.append(line)
        return line

    def put_back(self, lines: list[str]) -> None:
        self.waiting.extendleft(reversed(lines))
        self.count -= len(lines)

    def block(self) -> str:
        text = (
            "".join(self.waiting) + self.file.read(BLOCK_CHARACTERS) + rest_of_line(self.file, self.request)
        )
        self.waiting.clear()
        return text


def batches(request: Request) -> Iterator[pl.DataFrame]:
    with opened(request) as file:
        lines = Lines(file, request)
        separator, names = _header(lines, request)
        request.dialect.may_group_by_points = separator != ","
        yield _frame([], names)
        while text := lines.block():
            if _is_regular(text, separator, len(names)):
                cells = _read_regular(text, separator, names, lines.count + 1)
                lines.count += cells.height
            else:
                lines.waiting.extend(io.StringIO(text, newline=""))
                cells = _frame(list(_rows(lines, separator, len(names))), names)
            yield (
                cells.with_columns(without_guard(pl.col(names))) if re.search(r"'[=+\-@\s]", text) else cells
            )


def _header(lines: Lines, request: Request) -> tuple[str, list[str]]:
    top = list(islice(lines, HEADER_ROWS))
    if not any(line.strip() for line in top):
        raise request.error("the file is empty")
    stated = re.match(r'"?sep=(.)', top[0])
    separators = request.options.separator or (stated[1] if stated else SEPARATORS)
    splits = {separator: [_split(line, separator) for line in top] for separator in separators}
    places = {separator: request.header_place(rows) for separator, rows in splits.items()}
    separator = max(separators, key=lambda each: request.fit(splits[each][places[each]]))
    lines.put_back(top[places[separator] :])
    # A header's cell may have a line break in it.
    return separator, request.headers(_next_row(lines, separator, width=None))


def _split(line: str, separator: str, *, quoted: bool = True) -> list[str]:
    if not quoted:
        return line.rstrip("\r\n").split(separator)
    return next(csv.reader([line.rstrip("\r\n")], delimiter=separator, skipinitialspace=True), [])


def _next_row(lines: Lines, separator: str, width: int | None) -> list[str]:
    """A stray quote costs its own line at most, never the lines after it."""
    lines.taken.clear()
    try:
        row = next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
        if len(lines.taken) == 1 or width is None or not "".join(row[width:]).strip():
            return row
    except csv.Error:
        pass
    lines.put_back(lines.taken[1:])
    del lines.taken[1:]
    padded = re.sub(f'" +(?={re.escape(separator)}|\\s*$)', '"', lines.taken[0])
    literal = _split(lines.taken[0], separator, quoted=False)
    return literal if len(literal) == width and padded == lines.taken[0] else _split(padded, separator)


def _rows(lines: Lines, separator: str, width: int) -> Iterator[list]:
    while lines.waiting:
        line, fault = lines.count + 1, None
        row = _next_row(lines, separator, width)
        if "".join(row[width:]).strip():
            fault = f"it has {len(row):,} cells, and the header has {width}"
            row[width - 1 :] = [separator.join(row[width - 1 :])]
        elif _is_cut_off(lines, is_short=len(row) < width):
            fault = CUT_OFF
        lines.had_short_row |= 1 < len(row) < width
        yield [*row[:width], *[""] * (width - len(row)), line, fault]


def _is_cut_off(lines: Lines, *, is_short: bool) -> bool:
    """People leave out empty cells at the end of a row, but seldom in the last row alone."""
    if (last := lines.taken[-1]).endswith(("\n", "\r")):
        return False
    ends_in_quotes = last.count('"') % 2 == 1 and bool(re.search(r'[,;\t|]"[^"]+$', last))
    return ends_in_quotes or (is_short and not lines.had_short_row)


def _frame(rows: list[list], names: list[str]) -> pl.DataFrame:
    schema = dict.fromkeys(names, pl.String) | {LINE: pl.Int64, FAULT: pl.String}
    columns = zip(*rows, strict=True) if rows else [()] * len(schema)
    return pl.DataFrame(
        [
            pl.Series(name, [cell or None for cell in cells], dtype)
            for (name, dtype), cells in zip(schema.items(), columns, strict=True)
        ]
    )


def _is_regular(text: str, separator: str, width: int) -> bool:
    if len(text) < SMALL_BLOCK or not 1 < width <= MOST_CHECKED_COLUMNS or not separator.isascii():
        return False
    mark = f"\\x{ord(separator):02x}"
    cell = f'(?:[^"{mark}\\r\\n]*|"(?:[^"\\r\\n]|"")*")'
    regular = f"\\A(?:{cell}(?:{mark}{cell}){{{width - 1}}}\\r?\\n)*\\z"
    return pl.Series([text]).str.contains(regular).item()


def _read_regular(text: str, separator: str, names: list[str], first_line: int) -> pl.DataFrame:
    schema = dict.fromkeys(names, pl.String)
    cells = pl.read_csv(text.encode(), has_header=False, separator=separator, schema=schema, null_values="")
    return numbered(cells, first_line)

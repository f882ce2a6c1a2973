"""What a format is asked for, and the shape of its answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from platform_aml.errors import InputError
from platform_aml.readers import limits
from platform_aml.settings.sources import Feed

# Every batch has these two beside the file's columns. A fault says why a row couldn't be split into cells.
LINE = "#line"
FAULT = "#fault"
# The text of such a row, in a format where it fits under no header.
UNREAD = "#unread"
# A header may stand this far below the top, under titles and export details.
HEADER_ROWS = 50


@dataclass
class Dialect:
    """What a format finds out about a file that bears on its numbers."""

    # Where `1.234` is a thousand, the comma is the decimal mark, and so it doesn't separate cells.
    may_group_by_points: bool = False
    # The format has numbers of its own, which arrive as text with a decimal point.
    has_numbers: bool = False
    # Some cells show 0.5 as 50 %.
    has_percent_format: bool = False


@dataclass(frozen=True)
class Request:
    path: Path
    name: str
    options: Feed = field(default_factory=Feed)
    feed: str = "other"
    # Tells a header from a title: the row with the most known cells is the header.
    knows: Callable[[str], object] = bool
    # What the text is if it isn't Unicode, where that is known.
    code_page: str | None = None
    dialect: Dialect = field(default_factory=Dialect)

    def error(self, cause: str, line: int | None = None) -> InputError:
        return InputError(f"{self.name}{f', line {line}' if line else ''}: {cause}")

    def setting(self, key: str) -> str:
        return f"`{key}` under [sources.{self.feed}] in aml.toml"

    def fit(self, row: Sequence[str | None]) -> tuple[int, int]:
        """How much a row looks like the header."""
        cells = {cell for cell in row[: limits.COLUMNS] if cell and cell.strip()}
        return sum(len(cell) < 200 and bool(self.knows(cell)) for cell in cells), len(cells)

    def header_place(self, rows: Sequence[Sequence[str | None]]) -> int:
        fits = [self.fit(row) for row in rows]
        best = max(fits)
        # A record may hold a word or two that is also a header, so a later row must do clearly better.
        return next(place for place, fit in enumerate(fits) if fit == best or _nearly(fit, best))

    def headers(self, row: Sequence[str | None]) -> list[str]:
        """Distinct names for a header's cells, also for blank and repeated ones."""
        if len(row) > limits.COLUMNS:
            raise self.error(f"it has {len(row):,} columns, and the limit is {limits.COLUMNS:,}")
        names: list[str] = []
        for place, cell in enumerate(row, 1):
            # Polars takes `*` and `^...$` for patterns.
            name = (cell or "").strip().lstrip("^*") or f"column_{place}"
            names.append(f"{name} {place}" if name in (*names, LINE, FAULT) else name)
        return names


def numbered(cells: pl.DataFrame, first_line: int = 1) -> pl.DataFrame:
    """Rows that stand on one line each, and have no faults."""
    lines = pl.int_range(first_line, first_line + cells.height, eager=True)
    return cells.with_columns(lines.alias(LINE), pl.Series(FAULT, dtype=pl.String).clear(cells.height))


def _nearly(fit: tuple[int, int], best: tuple[int, int]) -> bool:
    return fit[0] >= max(2, best[0] - 1) and fit[1] >= best[1]

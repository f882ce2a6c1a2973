"""Writing to the store. Nothing counts until the draft is committed."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from platform_aml.store.files import save_folder, save_rows
from platform_aml.store.manifest import Part
from platform_aml.store.snapshot import WHOLE, Snapshot, name_of
from platform_aml.tables.declaration import Table

TABLES, MODELS = "tables", "models"
# What is kept under a name that ends so can be rebuilt, and is deleted soon after it is replaced.
CACHE = "_cache"
FULL_PART_ROWS = 10_000


@dataclass
class Draft(Snapshot):
    """A snapshot that sees its own changes."""

    changes: dict[tuple[str, str], Part | None] = field(default_factory=dict)

    def write(self, table: Table, rows: pl.DataFrame, key: str = WHOLE, basis: str = "") -> None:
        """Replace one part. A `Table` made on the spot is published too, under its name."""
        path = save_rows(self.folder / TABLES / _folder_name(table), table.conform(rows))
        self._set(table, key, Part(path.relative_to(self.folder).as_posix(), rows.height, basis))

    def write_parts(self, table: Table, parts: Iterable[pl.DataFrame]) -> None:
        """Replace a table that is too large to hold at once."""
        outdated = set(self.parts(table))
        for number, rows in enumerate(parts):
            self.write(table, rows, key := f"{number:06}")
            outdated.discard(key)
        self.drop(table, outdated)

    def write_days(self, table: Table, rows: pl.DataFrame, bases: dict[str, str]) -> None:
        """Replace the days named in `bases` by their rows. A day with none is kept, empty."""
        by_day = rows.with_columns(_day=day_key(table)).partition_by("_day", as_dict=True, include_key=False)
        for day, basis in bases.items():
            self.write(table, by_day.get((day,), rows.clear()), day, basis)

    def append(self, table: Table, rows: pl.DataFrame) -> None:
        """Add to a history. Only a small last part is rewritten, since every version of it is kept."""
        if rows.height:
            parts = self.parts(table)
            growing = [key for key in list(parts)[-1:] if parts[key].row_count < FULL_PART_ROWS]
            key = growing[0] if growing else f"{len(parts):06}"
            self.write(table, pl.concat([self.read(table, growing), table.conform(rows)]), key)

    def keep(self, model: str, fill: Callable[[Path], object], key: str = WHOLE, basis: str = "") -> Path:
        """Keep whatever `fill` writes into the folder that it is given."""
        path = save_folder(self.folder / MODELS / model, fill)
        self._set(model, key, Part(path.relative_to(self.folder).as_posix(), basis=basis))
        return path

    def drop(self, stored: Table | str, keys: Iterable[str]) -> None:
        for key in list(keys):
            self._set(stored, key, None)

    def _set(self, stored: Table | str, key: str, part: Part | None) -> None:
        parts = self.contents.setdefault(name_of(stored), {})
        if parts.get(key) != part:
            self.changes[name_of(stored), key] = part
        if part:
            parts[key] = part
        else:
            parts.pop(key, None)


def day_key(table: Table) -> pl.Expr:
    """The key of the part that each row belongs in."""
    if table.day_column is None:
        return pl.repeat(WHOLE, pl.len())
    return pl.col(table.day_column).cast(pl.Date).cast(pl.String)


def _folder_name(table: Table) -> str:
    # A table made on the spot may be named after a user's text.
    return table.name if table.name.isidentifier() and len(table.name) < 100 else "other"

"""What reading one file gives."""

from dataclasses import dataclass, field

import polars as pl

from platform_aml.tables.findings import Finding
from platform_aml.tables.quality import REJECTED_ROWS, SET_ASIDE_VALUES


@dataclass(frozen=True)
class Loaded:
    """Every row that was read is either in `rows` or in `rejected`."""

    file: str
    rows_read: int
    rows: pl.DataFrame
    rejected: pl.DataFrame = field(default_factory=REJECTED_ROWS.empty)
    set_aside: pl.DataFrame = field(default_factory=SET_ASIDE_VALUES.empty)
    findings: tuple[Finding, ...] = ()

    @property
    def lost(self) -> pl.DataFrame:
        """The rejected rows that hold something which no row in use does."""
        return self.rejected.filter(pl.col("harmless").ne_missing(True))

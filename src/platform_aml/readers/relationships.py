"""What relationships need beyond their declaration."""

from collections.abc import Callable
from datetime import date
from functools import partial

import polars as pl

from platform_aml.readers.cells import as_text
from platform_aml.readers.records import Records, mapped
from platform_aml.readers.values.dates import Reading, month_or_year
from platform_aml.readers.values.labels import relationship_kind, reversed_kind
from platform_aml.tables.findings import Finding

# A little under a half, for fractions that were rounded down.
_BLOCKING_FRACTION = 0.499
# Whole dates and times, which are too many to be read one by one.
_NO_PERIOD = r"^\d{4}-\d\d-([1-3]\d|0[1-9])|:"


def prepare_relationships(records: Records) -> None:
    """A date that is known only to the month or year is read so that the link lasts longest."""
    for name, end in (("valid_from", Reading.first_day), ("valid_to", Reading.last_day)):
        if name in records and not records[name].dtype.is_temporal():
            cells = as_text(records[name])
            days = mapped(cells.set(cells.str.contains(_NO_PERIOD), None), partial(_end_of_period, end))
            records[name] = days.zip_with(days.is_not_null(), cells)


def _end_of_period(end: Callable[[Reading], date], text: str) -> str | None:
    return str(end(period)) if (period := month_or_year(text)) else None


def complete_relationships(records: Records) -> None:
    if "kind" in records:
        _turn_reversed_links(records)
        records["kind"] = mapped(records["kind"], relationship_kind)
    if "share" in records:
        written = as_text(records.untyped["share"])
        _shares_in_per_cent(records, has_sign=written.str.contains("%").fill_null(False))
        # `over 50 %` is no number, but it still says that the source is an owner.
        is_unread = records["share"].is_null() & written.str.contains("[1-9]").fill_null(False)
        records.fill("kind", records.blanks().set(is_unread, "owns"))


def _turn_reversed_links(records: Records) -> None:
    """`B, A, owned by` is `A, B, owns`. Left as it is, its share would block the owner and clear the firm."""
    kinds = mapped(records["kind"], reversed_kind)
    if (is_reversed := kinds.is_not_null()).any():
        source, target = records["source_id"], records["target_id"]
        records["source_id"] = target.zip_with(is_reversed, source)
        records["target_id"] = source.zip_with(is_reversed, target)
        records["kind"] = kinds.zip_with(is_reversed, records["kind"])


def _shares_in_per_cent(records: Records, has_sign: pl.Series) -> None:
    """A spreadsheet stores 50 % as 0.5. Taken for half a per cent, it would hide who owns a company."""
    request, shares = records.request, records["share"]
    unit, bare = request.options.share_unit, shares.filter(~has_sign)
    may_be_fractions = unit is None and (bare > 0).any() and not (bare > 1).any()
    if unit == "fraction" or (may_be_fractions and request.dialect.has_percent_format):
        per_cent = shares.zip_with(has_sign, (shares * 100).round(10))
        records.set_aside("share", per_cent > 100, shares, "above 1")
        records["share"] = per_cent.set(per_cent > 100, None)
    elif may_be_fractions and shares.filter(has_sign).drop_nulls().is_empty():
        _settle_small_shares(records)


def _settle_small_shares(records: Records) -> None:
    """They are per cent, except where as fractions they could block a firm."""
    request, shares = records.request, records["share"]
    remedy = f'{request.setting("share_unit")} to "fraction" or "per cent"'
    could_block = (pl.col("share") > 0) & (pl.sum("share").over("target_id") >= _BLOCKING_FRACTION)
    in_doubt = pl.DataFrame([records["target_id"], shares]).select(could_block.fill_null(False)).to_series()
    message = (
        f"No share in {request.name} is above 1. They are read as per cent, and block no firm either way."
    )
    if in_doubt.any():
        share = shares.filter(in_doubt)[0]
        doubt = f"{share:g} may be {share * 100:g} %"
        if shares.filter(shares > 0).n_unique() > 1:
            raise request.error(
                f"no share is above 1, so {doubt}; set {remedy}", records.lines.filter(in_doubt)[0]
            )
        # One value shows no habit of the file's. An owner without a share sends the firm to review.
        records.set_aside("share", in_doubt, shares, doubt)
        records["share"] = shares.set(in_doubt, None)
        records["kind"] = records["kind"].set(in_doubt & records["kind"].ne_missing("controls"), "owns")
        message = f"In {request.name}, the share {doubt}. It counts as ownership with no stated share."
    records.findings.append(Finding("small_shares", message, f"To settle it, set {remedy}."))

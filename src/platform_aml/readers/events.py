"""What trades and alarms need beyond their declarations."""

from functools import partial

from platform_aml.english import counted
from platform_aml.readers.cells import as_text
from platform_aml.readers.party_fields import one
from platform_aml.readers.records import Records, joined
from platform_aml.readers.values.identifiers import isin
from platform_aml.readers.values.text import keyword
from platform_aml.tables.declaration import TEXT
from platform_aml.tables.findings import Finding


def prepare_trades(records: Records) -> None:
    _refuse_doubtful_amount(records)
    _add_time_of_day("executed_at", records)
    if "isin" in records:
        given = records["isin"]
        records.clean("isin", partial(one, isin), TEXT)
        records.fill("isin", given)
        records.fill("instrument", records["isin"])
    for name in ("countervalue", "price"):
        if name in records and records[name].dtype == TEXT:
            unit = records[name].str.extract(r"(?:^|[\d ])([A-Z]{3}|[€£₹]|US\$)(?:$|[\d (-])")
            if unit.is_not_null().any():
                records.fill("currency", unit)


def complete_trades(records: Records) -> None:
    if "quantity" in records and "price" in records:
        records.fill("countervalue", records["quantity"] * records["price"])
    # Further columns are text in every file, so that files can be put together.
    for name in ("quantity", "price"):
        if name in records:
            records[name] = as_text(records[name])
    _report_unknown_statuses(records, "Such a trade counts as ordinary.")


def prepare_alarms(records: Records) -> None:
    _add_time_of_day("raised_at", records)


def complete_alarms(records: Records) -> None:
    _report_unknown_statuses(records, "Such an alarm counts as undecided.")


def _refuse_doubtful_amount(records: Records) -> None:
    """Beside a price and no quantity, `Amount` is as often the quantity as the countervalue."""
    (header,) = records.headers.get("countervalue", [""])
    is_mapped = "countervalue" in records.request.options.columns
    if keyword(header) == "amount" and "price" in records and "quantity" not in records and not is_mapped:
        setting = records.request.setting("columns")
        raise records.request.error(
            f"'{header}' may be the quantity or the countervalue; say which in {setting}"
        )


def _report_unknown_statuses(records: Records, consequence: str) -> None:
    if count := sum(faults.filter(field="status").height for faults in records.faults):
        request = records.request
        records.findings.append(
            Finding(
                "unknown_status",
                f"{request.name} has {counted(count, 'row')} whose status isn't known. {consequence}",
                f"Translate it with a `replace` step for `status` under [rules.{request.feed}.clean].",
            )
        )


def _add_time_of_day(name: str, records: Records) -> None:
    if "time_of_day" not in records:
        return
    time, day = as_text(records.fields.pop("time_of_day")), as_text(records[name])
    # A workbook gives a time of day on its own day zero, and some systems drop the colons.
    time = time.str.replace(r"^1899-12-3[01] ?", "").str.replace(r"^(\d\d?)(\d\d)(\d\d)$", "${1}:${2}:${3}")
    is_clock = time.str.contains(r"^\d\d?:\d\d").fill_null(False)
    is_whole = time.str.contains(r"\d\D.*\d[ T-]\d\d?:\d\d|^\d{8}").fill_null(False)
    day_alone = day.str.replace(r"[ T]00:00(:00)?$", "")
    lacks_time = ~day_alone.str.contains(":").fill_null(False)
    records.set_aside("time_of_day", (time != "") & ~is_clock & ~is_whole, time, "not a time of day")
    both = joined([day_alone, time], " ").zip_with(is_clock & lacks_time, day)
    records[name] = time.zip_with(is_whole & lacks_time, both)

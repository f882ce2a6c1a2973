"""Recording decisions that a bank made elsewhere, and applying each to its item once that exists."""

import getpass
import json
from collections.abc import Iterator

import polars as pl

from platform_aml.readers.loaded import Loaded
from platform_aml.review.mirror import update_mirror
from platform_aml.review.trail import Event, Trail
from platform_aml.store.queries import views_for
from platform_aml.store.snapshot import Snapshot
from platform_aml.store.store import Store
from platform_aml.tables.review import DECISIONS

_SUBJECT = ("kind", "customer_id", "reference_id")
# The events that an import brings about, and where each leaves it.
_STATES = {"import": "waiting for its item", "apply": "applied", "set aside": "set aside"}
_IMPORTABLE = "kind in ('list_match', 'alarm')"

# An alarm is known by its id alone. As one condition with `or`, this would not use the index.
_NOT_FOLLOWED_UP = """
action = 'import' and not exists (
    select 1 from events as later
    where later.reference_id = events.reference_id and later.record_id = events.record_id
        and later.kind = events.kind and later.number > events.number
) and not (kind = 'alarm' and exists (
    select 1 from events as later
    where later.reference_id = events.reference_id and later.kind = 'alarm' and later.number > events.number
))
"""
# A dismissal is trusted only for the records as they first stand together here. Left waiting,
# it would hide a match that a later change brings about.
_FOLLOW_UPS = """
with claims as (
    select 'list_match' as kind, item_id('list_match', record_key, entry_id) as item_id,
        customer_id, customer_id as record_id, entry_id as reference_id, basis
    from list_matches
    union all
    select 'alarm', item_id('alarm', subject_id, alarm_id), '', subject_id, alarm_id, basis
    from alarm_triage
),

holders as (
    select id as customer_id, count(*) as records
    from customers
    where id in (select customer_id from waiting)
    group by id
),

last_changes as (
    select entry_id as reference_id, max(in_force_from) as changed_at
    from list_changes
    where change = 'changed'
    group by entry_id
),

-- Some systems number their alarms afresh each day.
raisings as (
    select
        alarm_id as reference_id,
        count(distinct raised_at::date) as days,
        max(raised_at)::date as raised_on
    from alarm_triage
    where alarm_id in (select reference_id from waiting)
    group by alarm_id
)

select
    waiting.* replace (coalesce(claims.record_id, waiting.record_id) as record_id),
    claims.item_id,
    claims.basis,
    case
        when status <> 'dismissed' then null
        when kind = 'alarm' and days > 1 then 'Several alarms have this id.'
        when kind = 'alarm' and raised_on > decided_at::date then 'The alarm was raised after this decision.'
        when kind = 'alarm' then null
        when records > 1 then 'Several customer records have this id.'
        when changed_at > decided_at then 'The entry changed after this decision.'
        when claims.item_id is null and records = 1 and reference_id in (select entry_id from list_entries)
            then 'The two records do not match now, so a later match is a new question.'
    end as doubt
from waiting
left join claims using (kind, customer_id, reference_id)
left join holders using (customer_id)
left join last_changes using (reference_id)
left join raisings using (reference_id)
where claims.item_id is not null or doubt is not null
order by number, item_id
"""


def import_decisions(store: Store, loaded: Loaded) -> pl.DataFrame:
    """Record what is new in `read_past_decisions`, and say of each pair or alarm where it stands."""
    trail = Trail(store)
    rows = loaded.rows.sort("decided_at", "source_line")
    with trail.writing() as entry:
        judged = _against_earlier(rows, _events(trail, _IMPORTABLE))
        entry.append(_import_events(judged.filter(pl.col("skipped").is_null()), loaded.file))
    catch_up(store, store.snapshot() if store.latest_run() else None)
    last_words = _events(trail, _IMPORTABLE).unique(_SUBJECT, keep="last")
    return (
        judged.unique(_SUBJECT, keep="last")
        .join(last_words.select(*_SUBJECT, "action", why="note"), on=_SUBJECT, how="left")
        .select(
            pl.col("source_line").alias("line"),
            pl.col("customer_id").replace("", None),
            "reference_id",
            "status",
            state=pl.coalesce("skipped", pl.col("action").replace(_STATES)),
            why=pl.when(action="set aside").then("why"),
        )
        .sort("line")
    )


def catch_up(store: Store, claims: Snapshot | None = None) -> None:
    """Bring `decisions` level with the audit trail.

    Given a snapshot, first apply the waiting imports to its claims. It then sees those decisions too.
    """
    trail = Trail(store)
    if claims and trail.path.exists():
        with trail.writing() as entry:
            waiting = _events(trail, _NOT_FOLLOWED_UP).drop("item_id", "basis")
            if waiting.height:
                with views_for(claims, _FOLLOW_UPS) as db:
                    db.register("waiting", waiting)
                    entry.append(_follow_ups(db.sql(_FOLLOW_UPS).pl()))
    update_mirror(store)
    if claims and (parts := store.live().parts(DECISIONS)):
        claims.contents[DECISIONS.name] = parts


def _events(trail: Trail, where: str) -> pl.DataFrame:
    """With the `customer_id` that a file would name, which is blank for an alarm."""
    customer_id = pl.when(kind="list_match").then("record_id").otherwise(pl.lit(""))
    return trail.read(where).with_columns(customer_id=customer_id)


def _against_earlier(rows: pl.DataFrame, earlier: pl.DataFrame) -> pl.DataFrame:
    """So that importing a file again revives no lapsed dismissal, and overrules nobody at the desk."""
    is_import, decided_at = pl.col("action") == "import", pl.col("decided_at")
    before = earlier.group_by(_SUBJECT).agg(
        at_desk=(~pl.col("action").is_in(list(_STATES))).any(),
        last_status=pl.col("status").filter(is_import).last(),
        # A row with no date was given the time of its import.
        last_dated=decided_at.filter(is_import, decided_at != pl.col("recorded_at")).max(),
    )
    is_older = decided_at < pl.col("last_dated")
    is_newer = (decided_at > pl.col("last_dated")).fill_null(False)
    ends_the_same = pl.col("status").last().over(_SUBJECT) == pl.col("last_status")
    return rows.join(before, on=_SUBJECT, how="left", maintain_order="left").with_columns(
        skipped=pl.when("at_desk")
        .then(pl.lit("decided at the desk"))
        .when(is_older)
        .then(pl.lit("older than an earlier import"))
        .when(ends_the_same & ~is_newer)
        .then(pl.lit("imported before"))
    )


def _import_events(rows: pl.DataFrame, file: str) -> Iterator[Event]:
    importer = getpass.getuser()
    for row in rows.iter_rows(named=True):
        yield Event(
            "import",
            decided_by=row["decided_by"] or importer,
            decided_at=row["decided_at"] and row["decided_at"].isoformat(),
            note=row["note"],
            status=row["status"],
            kind=row["kind"],
            record_id=row["customer_id"] or None,
            reference_id=row["reference_id"],
            context=json.dumps({"file": file, "line": row["source_line"], "imported_by": importer}),
        )


def _follow_ups(rows: pl.DataFrame) -> Iterator[Event]:
    for row in rows.iter_rows(named=True):
        shared = {name: row[name] for name in ("decided_by", "kind", "record_id", "reference_id")}
        shared["context"] = json.dumps({"import": row["number"]})
        if row["doubt"]:
            yield Event("set aside", note=row["doubt"], status="open", **shared)
        else:
            own = {name: row[name] for name in ("note", "status", "item_id", "basis")}
            yield Event("apply", decided_at=row["decided_at"].isoformat(), **own, **shared)

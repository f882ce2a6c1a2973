"""Taking payments into a run: what is new is screened, and what is recent again when the lists change.

The tables have a part for each day on which messages were taken in.
"""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from functools import cache

import polars as pl

from platform_aml.errors import InputError
from platform_aml.payments.embargoes import Embargoes, read_embargoes
from platform_aml.payments.listed import Listed
from platform_aml.payments.screening import Screened, message_of, screen_messages
from platform_aml.readers.loaded import Loaded
from platform_aml.readers.payments.files import Message, first_receipts, read_messages
from platform_aml.readers.sources import Source
from platform_aml.store.files import digest
from platform_aml.store.queries import query
from platform_aml.tables.findings import Finding
from platform_aml.tables.payments import EMBARGOES, PAYMENT_HITS, PAYMENT_MESSAGES, SCREENED_PAYMENTS
from platform_aml.tables.runs import INPUT_FILES
from platform_aml.workspace.accounts import Delivery, record_deliveries
from platform_aml.workspace.arrivals import is_being_written
from platform_aml.workspace.intake import feed_sources
from platform_aml.workspace.payment_log import PaymentLog
from platform_aml.workspace.saved_index import index_version, lists_in_force, open_index
from platform_aml.workspace.step import Step

FEED = "payments"
NO_LIST = "no list"
_CONFIRMED = """
select record_key as payment_id, reference_id as entry_id, basis
from items join item_outcomes using (item_id, basis)
where kind = 'payment_hit' and status = 'confirmed'
"""


def arrivals(step: Step) -> object:
    """What changes when a payment arrives."""
    try:
        files: object = [source.signature + source.name for source in _settled_sources(step)]
    except InputError as error:
        files = str(error)
    log = PaymentLog(step.workspace.store)
    return files, log.last_message(), log.last_hold()


def take_in_payments(step: Step) -> None:
    table = read_embargoes(step.settings)
    step.write(EMBARGOES, table)
    embargoes = Embargoes(table)
    version = index_version(step, step.workspace) if lists_in_force(step).height else None
    basis = digest(step.recipe, version) if version else NO_LIST
    listed = cache(lambda: Listed(open_index(step, step.workspace)) if version else None)

    def screen(day: str, messages: pl.DataFrame, basis: str) -> None:
        payments, hits = screen_messages(messages, listed(), embargoes, step.settings)
        payments = payments.with_columns(index_version=pl.lit(version, pl.String))
        _replace(step, day, Screened(payments, hits), basis)

    today = step.run.as_of.date()
    recent_from = str(today - timedelta(days=step.settings.payments.rescreen_days))
    for day, part in step.parts(SCREENED_PAYMENTS).items():
        if part.basis != basis and (part.basis == NO_LIST or (version and day >= recent_from)):
            screen(day, step.read(PAYMENT_MESSAGES, [day]), basis)
    if version:
        for day, messages in _held_again(step, recent_from):
            screen(day, messages, step.parts(SCREENED_PAYMENTS)[day].basis)
    if (new := _keep_new_messages(step, str(today))).height:
        screen(str(today), new, basis)
    if version is None and step.parts(SCREENED_PAYMENTS):
        remedy = "Put a list in inbox/watchlists. Until then no payment is released."
        step.report([Finding("no_list", "Payments have come, and no watch list is loaded.", remedy, "error")])


def _replace(step: Step, day: str, screened: Screened, basis: str) -> None:
    """Put these payments and their hits in the place of what the day had for their messages."""
    message = pl.col("payment_id").str.split(":").list.first()
    is_another = ~message.is_in(screened.payments.select(message).to_series().implode())
    payments, hits = (
        pl.concat([step.read(stored, [day]).filter(is_another), rows])
        for stored, rows in ((SCREENED_PAYMENTS, screened.payments), (PAYMENT_HITS, screened.hits))
    )
    payments, hits = _with_confirmed(payments, hits, step, day)
    step.write(SCREENED_PAYMENTS, payments, day, basis)
    step.write(PAYMENT_HITS, hits, day, basis)


def _held_again(step: Step, recent_from: str) -> Iterator[tuple[str, pl.DataFrame]]:
    """By day, the older messages that were lately sent again and held. Their hits must reach the queue."""
    held = [message_of(one) for one in PaymentLog(step.workspace.store).held_since(recent_from)]
    is_held = pl.col("message_hash").is_in(held)
    days = [day for day in step.parts(PAYMENT_MESSAGES) if day < recent_from] if held else []
    found = pl.collect_all([step.scan(PAYMENT_MESSAGES, [day]).filter(is_held) for day in days])
    return ((day, messages) for day, messages in zip(days, found, strict=True) if messages.height)


def _with_confirmed(payments: pl.DataFrame, hits: pl.DataFrame, step: Step, day: str) -> Screened:
    """A hit that an analyst confirmed stays when the lists or settings no longer raise it."""
    confirmed = query(step, _CONFIRMED)
    kept = (
        step.read(PAYMENT_HITS, [day])
        .join(confirmed, on=confirmed.columns, how="semi", maintain_order="left")
        .join(hits, on=PAYMENT_HITS.key, how="anti", nulls_equal=True, maintain_order="left")
    )
    added = pl.col("payment_id").replace_strict(*kept["payment_id"].value_counts(), default=0)
    return Screened(payments.with_columns(pl.col("hits") + added), pl.concat([hits, kept]))


def _keep_new_messages(step: Step, today: str) -> pl.DataFrame:
    # A part's basis is how far the log of HTTP payments had been read.
    log = PaymentLog(step.workspace.store)
    taken = max((int(part.basis) for part in step.parts(PAYMENT_MESSAGES).values()), default=0)
    logged = log.last_message()
    arrived = first_receipts([*_read_changed_files(step), *log.messages_between(taken, logged)])
    is_among_them = pl.col("message_hash").is_in(arrived["message_hash"].implode())
    known = step.scan(PAYMENT_MESSAGES).select("message_hash").filter(is_among_them).collect()
    new = arrived.join(known, on="message_hash", how="anti", maintain_order="left")
    if new.height:
        step.write(
            PAYMENT_MESSAGES, pl.concat([step.read(PAYMENT_MESSAGES, [today]), new]), today, str(logged)
        )
    return new


def _settled_sources(step: Step) -> list[Source]:
    """Payments may never stop arriving, so a file waits only for itself."""
    sources = feed_sources(replace(step, settle_seconds=0), FEED).values()
    return [source for source in sources if not is_being_written([source], step.settle_seconds)]


def _read_changed_files(step: Step) -> list[Message]:
    try:
        sources = _settled_sources(step)
    except InputError as error:
        step.report([Finding("schema", str(error), "No file of payments was read. Mend this.", "error")])
        return []
    known = set(step.read(INPUT_FILES, [FEED]).select("file", "signature").iter_rows())
    nothing = Loaded("", 0, PAYMENT_MESSAGES.empty())
    messages, deliveries, unchanged = [], [], []
    for source in sources:
        if (source.name, source.signature) in known:
            unchanged.append(source.name)
            continue
        try:
            read, fault = read_messages(source.path, source.name, step.settings), None
        except (InputError, OSError) as error:
            read, fault = [], str(error)
            step.report([Finding("schema", fault, "Its payments are not screened. Mend the file.", "error")])
        messages += read
        loaded = replace(nothing, file=source.name, rows_read=len(read))
        deliveries.append(Delivery(loaded, source.signature, held_back=fault))
    record_deliveries(step, FEED, deliveries, unchanged)
    return messages

"""Screening payments for a caller who waits for the answer."""

import json
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any, Literal

import polars as pl
from pydantic import TypeAdapter

from platform_aml.lookup.lists import ListFollower
from platform_aml.payments.causes import Cause
from platform_aml.payments.embargoes import Embargoes, embargo_table, read_embargoes
from platform_aml.payments.screening import STATUS, message_of, screen_messages
from platform_aml.readers.payments.files import Message
from platform_aml.settings import Settings
from platform_aml.settings.payments import Payments
from platform_aml.store.manifest import Run
from platform_aml.store.queries import query
from platform_aml.store.store import Store
from platform_aml.tables.payments import PAYMENT_HITS
from platform_aml.workspace.home import Workspace
from platform_aml.workspace.payment_log import PaymentLog


@dataclass(frozen=True)
class Verdict:
    """A payment, held or released. Times are in UTC."""

    payment_id: str
    message_id: str
    transaction_id: str | None
    kind: str | None
    status: Literal["held", "released"]
    received_at: datetime
    due_at: datetime
    hits: list[Cause]
    index_version: str | None


_VERDICT = TypeAdapter(Verdict)


def screen_requests(follower: ListFollower, requests: list[list[Message]]) -> list[list[Verdict]]:
    """For each request, a verdict on each payment, in the order in which they were sent."""
    verdicts_of = defaultdict(list)
    for verdict in _screen(follower, [message for request in requests for message in request]):
        verdicts_of[message_of(verdict.payment_id)].append(verdict)
    return [[one for message in request for one in verdicts_of[message.message_hash]] for request in requests]


def verdict_on(workspace: Workspace, payment_id: str) -> Verdict | None:
    """As it was last answered, until a run has taken that up. From then on, with analysts' decisions."""
    store, run = workspace.store, workspace.store.latest_run()
    standing = _standing(store, run, [payment_id]).get(payment_id)
    answer = PaymentLog(store).last_answer(payment_id, run.as_of if run and standing else datetime.min)
    return _settled(_VERDICT.validate_json(answer), standing) if answer else standing


def _screen(follower: ListFollower, messages: list[Message]) -> list[Verdict]:
    """The messages are kept before they are screened, so the next run has them whatever happens here."""
    lists, workspace = follower.current(), follower.workspace
    log, settings = PaymentLog(workspace.store), workspace.settings
    received = log.receive(messages)
    embargoes = _embargoes(settings.payments, embargo_table(settings).stat().st_mtime_ns)
    payments, hits = screen_messages(received, lists.for_payments if lists else None, embargoes, settings)
    version = pl.lit(lists.index_version if lists else None)
    fresh = _verdicts(payments.with_columns(status=STATUS, index_version=version), hits)
    store, run = workspace.store, workspace.store.latest_run()
    reviewed = _with_hits(store, run)
    standing = _standing(store, run, [one.payment_id for one in fresh if one.payment_id in reviewed])
    verdicts = [_settled(one, standing.get(one.payment_id)) for one in fresh]
    log.record([(one.payment_id, one.status, _VERDICT.dump_json(one).decode()) for one in verdicts])
    return verdicts


@lru_cache(maxsize=1)
def _with_hits(store: Store, run: Run | None) -> frozenset[str]:
    """The payments that analysts may have decided on. All others are answered without a query."""
    if run is None:
        return frozenset()
    return frozenset(store.snapshot(run).scan(PAYMENT_HITS).select("payment_id").collect().to_series())


def _standing(store: Store, run: Run | None, payment_ids: list[str]) -> dict[str, Verdict]:
    """The verdicts, after review, on those that a run has taken up."""
    if not payment_ids or run is None:
        return {}
    published = store.snapshot(run)
    found = query(published, "from payments where payment_id in (select unnest($ids))", ids=payment_ids)
    hits = published.scan(PAYMENT_HITS).filter(pl.col("payment_id").is_in(payment_ids)).collect()
    return {verdict.payment_id: verdict for verdict in _verdicts(found, hits)}


def _settled(fresh: Verdict, standing: Verdict | None) -> Verdict:
    """What analysts decided holds for a payment that is sent again, unless it now has a new hit."""

    def claims(verdict: Verdict) -> set[tuple[str, str | None, str]]:
        return {(hit.field, hit.entry_id, hit.basis) for hit in verdict.hits}

    return standing if standing and claims(fresh) <= claims(standing) else fresh


@lru_cache(maxsize=1)
def _embargoes(settings: Payments, _written_at: int) -> Embargoes:
    """Read again whenever the table's file is written."""
    return Embargoes(read_embargoes(Settings(payments=settings)))


def _verdicts(payments: pl.DataFrame, hits: pl.DataFrame) -> list[Verdict]:
    hits_of: dict[str, list[dict[str, Any]]] = {}
    for hit in hits.iter_rows(named=True):
        hits_of.setdefault(hit["payment_id"], []).append(hit | {"evidence": json.loads(hit["evidence"])})
    return [
        _VERDICT.validate_python(payment | {"hits": hits_of.get(payment["payment_id"], [])})
        for payment in payments.iter_rows(named=True)
    ]

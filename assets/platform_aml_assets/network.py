"""Network risk and the ownership rule."""

from collections.abc import Iterable

import polars as pl

from platform_aml.tables.declaration import Table
from platform_aml.tables.inputs import CUSTOMERS, RELATIONSHIPS
from platform_aml.tables.items import STANDING_MATCHES
from platform_aml.tables.network import NETWORK_CLAIMS, NETWORK_LINKS, NETWORK_RISK, OWNERSHIP_CLAIMS
from platform_aml.tables.parties import PARTY_RECORDS
from platform_aml.tables.watchlists import LIST_ENTRIES, LIST_LINKS, RELATED_PARTIES
from platform_aml_assets.step import Step, step

READS = CUSTOMERS, PARTY_RECORDS, RELATIONSHIPS, LIST_ENTRIES, LIST_LINKS, RELATED_PARTIES, STANDING_MATCHES


def _dates_passed(work: Step) -> object:
    from platform_aml.network.graph import dates_passed

    return [dates_passed(work.scan(links), work.run.as_of.date()) for links in (RELATIONSHIPS, LIST_LINKS)]


def _write_parts(work: Step, table: Table, parts: Iterable[pl.DataFrame]) -> None:
    outdated = set(work.parts(table))
    for number, rows in enumerate(parts):
        work.write(table, rows, key := f"{number:06}")
        outdated.discard(key)
    work.drop(table, outdated)


@step(
    group="network",
    writes=[NETWORK_LINKS, NETWORK_RISK, NETWORK_CLAIMS, OWNERSHIP_CLAIMS],
    reads=READS,
    settings=["network", "slicing", "bands"],
    checks=["references", "ownership_shares"],
    also=_dates_passed,
    isolated=True,
)
def assess_network(work: Step) -> None:
    """Links parties and entries, spreads risk from the lists, and applies the ownership rule."""
    from platform_aml.network import assembly, assessment, claims, export

    inputs = assembly.Inputs(**{table.name: work.scan(table) for table in READS})
    graph, findings = assembly.assemble(inputs, work.run.as_of.date(), work.settings.network)
    assessed = assessment.assess(graph, work.settings)
    _write_parts(work, NETWORK_LINKS, export.network_links(graph))
    _write_parts(work, NETWORK_RISK, export.network_risk(assessed))
    work.write(NETWORK_CLAIMS, claims.network_claims(assessed, work.settings))
    _write_parts(work, OWNERSHIP_CLAIMS, claims.ownership_claims(assessed, work.settings))
    work.report([*findings, *assessed.ownership.findings])

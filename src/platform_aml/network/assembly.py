"""Joins customers' parties and list entries into one network."""

from dataclasses import dataclass
from datetime import date

import polars as pl

from platform_aml.network.graph import Graph, Numbering, in_force, linked_ids
from platform_aml.network.shared_details import DETAILS, shared_links
from platform_aml.settings.network import Network
from platform_aml.tables.declaration import NUMBER
from platform_aml.tables.findings import Finding, count_with_examples


@dataclass(frozen=True)
class Inputs:
    """Each is the table of that name. They are lazy, as few of a long list's rows and columns are needed."""

    customers: pl.LazyFrame
    party_records: pl.LazyFrame
    relationships: pl.LazyFrame
    list_entries: pl.LazyFrame
    list_links: pl.LazyFrame
    related_parties: pl.LazyFrame
    standing_matches: pl.LazyFrame


def assemble(inputs: Inputs, day: date, settings: Network) -> tuple[Graph, list[Finding]]:
    party_of = inputs.party_records.select("record_key", "party_id")
    records = (
        inputs.customers.select("record_key", "id", "name", *DETAILS)
        .join(party_of, on="record_key")
        .collect()
    )
    entries = pl.concat(
        rows.select("name", *DETAILS, id="entry_id") for rows in (inputs.list_entries, inputs.related_parties)
    )
    matches = (
        inputs.standing_matches.join(party_of, on="record_key")
        .join(inputs.list_entries, on="entry_id", how="semi")
        .group_by("party_id", "entry_id")
        .agg(pl.col("probability", "risk").max())
        .collect()
    )
    given, listed_links = in_force(inputs.relationships, day), in_force(inputs.list_links, day)
    shared = _shared(records, entries, matches, settings).lazy().with_columns(share=pl.lit(None, NUMBER))
    meanings = _meanings(linked_ids(given), records)
    ends = meanings["party_id"], linked_ids(listed_links), linked_ids(shared), matches["entry_id"]
    linked = pl.concat(ends).unique().to_frame("id")
    named = entries.select("id", "name").join(linked.lazy(), on="id", how="semi").collect()
    listed = inputs.list_entries.join(linked.lazy(), left_on="entry_id", right_on="id", how="semi")
    numbering = Numbering(_parties(records, named, linked))
    links = {
        "relationships": _between_parties(given, meanings, numbering),
        "lists": numbering.ends(listed_links),
        "shared_details": numbering.ends(shared),
    }
    graph = numbering.graph(links, listed.select("entry_id", "topic", "risk", "programs").collect(), matches)
    return graph, _unknown_ids(graph)


def _meanings(ids: pl.Series, records: pl.DataFrame) -> pl.DataFrame:
    """The parties that each id stands for. One that is no customer's stands for itself."""
    parties = ids.to_frame().join(records.select("id", "party_id").unique(), on="id", how="left")
    return parties.with_columns(pl.col("party_id").fill_null(pl.col("id")))


def _between_parties(links: pl.LazyFrame, meanings: pl.DataFrame, numbering: Numbering) -> pl.LazyFrame:
    """An id that several parties share links each of them, but their stakes count as one."""
    nodes = meanings.select("id", node=numbering.node("party_id")).lazy()
    sources = nodes.select(source_id="id", source="node", holder=pl.col("node").min().over("id"))
    return links.join(sources, on="source_id").join(
        nodes.select(target_id="id", target="node"), on="target_id"
    )


def _shared(
    records: pl.DataFrame, entries: pl.LazyFrame, matches: pl.DataFrame, settings: Network
) -> pl.DataFrame:
    """What a party shares with the entry that it matches is evidence for that match, and no further link."""
    with_details = entries.filter(pl.col("address").list.len() + pl.col("identifiers").list.len() > 0)
    links = shared_links(
        records.select(*DETAILS, id="party_id"), with_details.collect(), settings.most_sharing
    )
    return links.join(
        matches, left_on=["source_id", "target_id"], right_on=["party_id", "entry_id"], how="anti"
    )


def _parties(records: pl.DataFrame, entries: pl.DataFrame, linked: pl.DataFrame) -> pl.DataFrame:
    label = pl.coalesce(pl.format("{} ({})", "name", "id"), "id")
    customers = records.sort(pl.col("name").is_null(), "record_key")
    return pl.concat(
        [
            customers.select(id="party_id", label=label, role=pl.lit("customer")),
            entries.sort("id", "name").select("id", label=label, role=pl.lit("entry")),
            linked.select("id", label="id", role=pl.lit("other")),
        ]
    ).unique("id", keep="first")


def _unknown_ids(graph: Graph) -> list[Finding]:
    given = graph.links.filter(pl.col("origin") == "relationships")
    unknown = graph.parties[pl.concat([given["source"], given["target"]]).unique()].filter(role="other")["id"]
    if unknown.is_empty():
        return []
    return [
        Finding(
            "references",
            f"Ids in the relationships that are no customer or entry: {count_with_examples(unknown)}.",
            "Each counts as a party of its own, and is not screened. An entry's id is written `list:id`.",
        )
    ]

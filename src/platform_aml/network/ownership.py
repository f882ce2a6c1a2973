"""The 50 % rule: who is blocked or restricted through their owners, and whom a person must judge."""

from dataclasses import dataclass

import polars as pl

from platform_aml.network.cascade import cascade
from platform_aml.network.graph import NODE, Graph
from platform_aml.network.holdings import check_holdings, distinct_holdings
from platform_aml.network.proof import LINK, Proof
from platform_aml.settings.network import Network
from platform_aml.tables.declaration import NUMBER, TEXT
from platform_aml.tables.findings import Finding


@dataclass(frozen=True)
class Regime:
    half_is_enough: bool
    adds_up_owners: bool
    control_freezes: bool


REGIMES = {
    "US": Regime(half_is_enough=True, adds_up_owners=True, control_freezes=False),
    "EU": Regime(half_is_enough=True, adds_up_owners=True, control_freezes=True),
    "UK": Regime(half_is_enough=False, adds_up_owners=False, control_freezes=True),
}
# A match must not be taken for a repeat of a stake that the same entry holds.
NO_HOLDER = -1
OWNED = pl.Schema(
    {"node": NODE, "entry": NODE, "probability": NUMBER, "risk": NUMBER, "state": NODE}
    | {"reason": TEXT, "outcome": TEXT, "test": NODE}
)


@dataclass(frozen=True)
class Ownership:
    # Each party's gravest outcome comes first. `test` is its place in `proofs`, and `state` its place there.
    owned: pl.DataFrame
    proofs: list[Proof]
    findings: list[Finding]

    def chains(self, owned: pl.DataFrame) -> pl.Series:
        """For each of these rows, the list of links that proves it."""
        by_test = owned.with_row_index().partition_by("test")
        proven = (
            rows.select("index", chain=self.proofs[rows["test"][0]].chains(rows["state"])) for rows in by_test
        )
        none = pl.DataFrame(schema={"index": pl.UInt32, "chain": pl.List(LINK)})
        return pl.concat([none, *proven]).sort("index")["chain"]


@dataclass(frozen=True)
class _Test:
    outcome: str
    headline: str
    # The listed owners, with the `pool` within which their stakes add up.
    seeds: pl.DataFrame


def apply_ownership_rule(graph: Graph, settings: Network) -> Ownership:
    holdings = distinct_holdings(graph)
    findings = check_holdings(graph, holdings)
    holdings = _with_matches(holdings, graph.matches)
    found, proofs = [pl.DataFrame(schema=OWNED)], list[Proof]()
    for test in _tests(graph.listed, settings):
        doubtful = test.outcome == "to_review"
        counted = _at_their_most(holdings, graph.size) if doubtful else _as_stated(holdings)
        if test.seeds.is_empty() or not (counted["nature"] != "match").any():
            continue
        half_is_enough = doubtful or REGIMES[settings.regime].half_is_enough
        proof = Proof(
            graph, counted, *cascade(counted, test.seeds.sort("node", "pool"), graph.size, half_is_enough)
        )
        caught = _not_yet_found(proof.caught(), pl.concat(found), doubtful)
        caught = caught.join(graph.listed.select("risk", "topic", entry="node"), on="entry").with_columns(
            outcome=pl.lit(test.outcome), test=pl.lit(len(proofs), NODE)
        )
        found.append(proof.with_reasons(caught, test.headline).select(OWNED.names()))
        proofs.append(proof)
    return Ownership(pl.concat(found).sort("node", "test"), proofs, findings)


def _tests(listed: pl.DataFrame, settings: Network) -> list[_Test]:
    """From the gravest outcome down."""
    regime, rule = REGIMES[settings.regime], f"the {settings.regime} ownership rule"
    frozen = listed.filter(pl.col("topic") == "sanctioned")
    limited = listed.filter(pl.col("topic").is_in(settings.inherited_topics))
    unclear = pl.concat([limited, listed.filter(pl.col("topic") == "unknown")])
    # Restrictions differ by programme, and only stakes under the same one add up.
    by_programme = limited.select("node", programme=pl.concat_list(pl.col("programs").fill_null([])))
    by_programme = by_programme.explode("programme", empty_as_null=True).unique()
    by_programme = by_programme.select("node", pool=pl.col("programme").fill_null("").rank("dense"))

    def apart(owners: pl.DataFrame) -> pl.DataFrame:
        return owners.select("node", pool="node")

    def together(*owners: pl.DataFrame) -> pl.DataFrame:
        return pl.concat(owners).select("node").with_columns(pool=0)

    control = "would freeze it" if regime.control_freezes else "would not block it"
    return [
        _Test(
            "blocked", f"Blocked under {rule}", together(frozen) if regime.adds_up_owners else apart(frozen)
        ),
        _Test("to_review", f"To review under {rule} (control alone {control})", together(frozen)),
        _Test(
            "restricted",
            f"Under its owner's restriction by {rule}, but not frozen",
            by_programme if regime.adds_up_owners else apart(limited),
        ),
        _Test(
            "to_review",
            f"To review under {rule}, as an owner's listing may pass on to it",
            together(frozen, unclear) if unclear.height else together(unclear),
        ),
    ]


def _with_matches(holdings: pl.DataFrame, matches: pl.DataFrame) -> pl.DataFrame:
    """A match passes an entry's status to the customer, as surely as the two are the same."""
    same = matches.select(
        owner="entry", owned="node", holder=pl.lit(NO_HOLDER, NODE), certainty="probability"
    )
    both = [holdings.with_columns(certainty=1.0), same.with_columns(nature=pl.lit("match"))]
    return pl.concat(both, how="diagonal").sort("owner", "owned", "nature", "share")


def _as_stated(holdings: pl.DataFrame) -> pl.DataFrame:
    stated = holdings.filter(pl.col("nature").is_in(["share", "match"]))
    return stated.with_columns(counts_as=pl.col("share").fill_null(100), stake="holder")


def _at_their_most(holdings: pl.DataFrame, size: int) -> pl.DataFrame:
    """Control and an unstated share may be everything, and one owner's different shares may be tranches."""
    tranche = pl.col("share").rank("dense").fill_null(0).cast(pl.Int64)
    return holdings.with_columns(
        counts_as=pl.col("share").fill_null(100), stake=tranche * size + pl.col("holder")
    )


def _not_yet_found(caught: pl.DataFrame, graver: pl.DataFrame, doubtful: bool) -> pl.DataFrame:
    """An outcome adds nothing to a graver one that is as probable, but a restriction outlasts a review."""
    covers = (pl.col("outcome") != "to_review") | doubtful
    covering = (
        caught.select("node", "entry", "probability")
        .join(graver, on="node", suffix="_graver")
        .filter(
            (pl.col("entry") == pl.col("entry_graver"))
            | ((pl.col("probability_graver") >= pl.col("probability")) & covers)
        )
    )
    return caught.join(covering, on="node", how="anti")

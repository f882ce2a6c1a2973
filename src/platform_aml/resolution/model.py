"""From prepared rows to a trained model and the links that it finds."""

from dataclasses import dataclass

import polars as pl

from platform_aml.progress import stage
from platform_aml.resolution.blocking import candidate_pairs
from platform_aml.resolution.comparisons import Comparison, shipped_comparisons
from platform_aml.resolution.scoring import PAIR, estimate_prior_bits, probability, weigh
from platform_aml.resolution.training import SHIPPED_PAIRS, train

# A file is noisy from this many links with a slip in the family name or birth date, for each of its records.
_NOISY_SHARE = 0.4
_MOST_SETTLED_PAIRS = 100_000


@dataclass(frozen=True)
class Model:
    comparisons: list[Comparison]
    prior_bits: float
    # Pairs of rows with their `bits` of evidence and `probability`, the strongest first.
    links: pl.DataFrame
    # Whether most parties have faulty copies, so that a near namesake is more often a copy.
    noisy: bool


def fit(rows: pl.DataFrame, settled: pl.Series | None = None) -> Model:
    """Weigh the candidates by the shipped weights, learn from the likely ones, and weigh them again.

    Pairs of two `settled` records are not to be linked anew, so a sample of them is enough to learn from.
    """
    records, shipped = rows["record"].n_unique(), shipped_comparisons(rows)
    with stage("Comparing records"):
        pairs = candidate_pairs(rows).with_columns(stands_for=pl.lit(1))
        weighed = weigh(rows, pairs if settled is None else _thinned(pairs, rows, settled), shipped)
        likely = _model(shipped, weighed, records, noisy=False).links.filter(pl.col("probability") >= 0.5)
    with stage("Training on the likely duplicates"):
        trained = train(rows, likely, shipped)
        if trained != shipped:
            weighed = weigh(rows, weighed, trained)
    noisy = likely.filter("faulty")["stands_for"].sum() >= max(_NOISY_SHARE * records, SHIPPED_PAIRS)
    return _model(trained, weighed, records, noisy)


def _thinned(pairs: pl.DataFrame, rows: pl.DataFrame, settled: pl.Series) -> pl.DataFrame:
    """Of the pairs of settled records, one in so many `stands_for` the rest."""
    is_settled = rows["record"].is_in(settled.implode())
    is_old = is_settled.gather(pairs["unique_id_l"]) & is_settled.gather(pairs["unique_id_r"])
    old = pairs.filter(is_old).sort(PAIR)
    one_in = old.height // _MOST_SETTLED_PAIRS + 1
    return pl.concat([pairs.filter(~is_old), old.gather_every(one_in).with_columns(stands_for=one_in)])


def _model(comparisons: list[Comparison], weighed: pl.DataFrame, records: int, noisy: bool) -> Model:
    weighed = weighed.filter(pl.col("supported") | noisy)
    prior_bits = estimate_prior_bits(weighed, records)
    links = weighed.with_columns(probability=probability(pl.col("bits"), prior_bits))
    return Model(comparisons, prior_bits, links.sort("bits", descending=True, maintain_order=True), noisy)

"""What a workspace keeps of triage from one run to the next, and how a run brings it up to date."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

import polars as pl

from platform_aml.alarms.model import Model, describe, kept_for
from platform_aml.alarms.outcomes import (
    DAY,
    day_after,
    each_pattern,
    with_labels,
    with_outcomes,
    with_subject_history,
)
from platform_aml.alarms.report import Report, report_on
from platform_aml.alarms.training import fit_model
from platform_aml.alarms.triage import triage_days
from platform_aml.settings.alarms import Alarms
from platform_aml.tables.alarms import ALARM_TRIAGE


@dataclass(frozen=True)
class Ledger:
    """The rows of `alarm_triage` and of `alarm_models`, and a way to fetch a model by its version."""

    triaged: pl.DataFrame
    models: pl.DataFrame
    load: Callable[[str], Model]


@dataclass(frozen=True)
class Update:
    ledger: Ledger
    # The days whose rows of `alarm_triage` have changed.
    days: list[str]
    new_models: list[Model]
    report: Report


def bring_up_to_date(
    ledger: Ledger,
    alarms: pl.DataFrame,
    labels: pl.DataFrame,
    settings: Alarms,
    backfill: tuple[date, date] | None = None,
) -> Update:
    """Triage what is due, and report. Earlier decisions stay, but take the risk that is set now."""
    alarms = with_labels(alarms, labels)
    fresh = triage_days(alarms, ledger.triaged, ledger.models, ledger.load, settings, backfill)
    trained = {model.version: model for model in fresh.models}
    risks = {pattern: settings.risk_of(pattern) for pattern in settings.patterns}
    risk = pl.col("pattern").replace_strict(risks, default=settings.risk, return_dtype=pl.Float64)
    changed = pl.concat([ledger.triaged.filter(pl.col("risk") != risk), fresh.rows])
    updated = Ledger(
        triaged=pl.concat([ledger.triaged.with_columns(risk=risk), fresh.rows]).sort(ALARM_TRIAGE.key),
        models=pl.concat([ledger.models, describe(fresh.models)]).sort(
            "pattern", "trained_for", maintain_order=True
        ),
        load=lambda version: trained.get(version) or ledger.load(version),
    )
    return Update(
        updated,
        changed.select(DAY.unique().cast(pl.String)).to_series().to_list(),
        fresh.models,
        report_on(_latest_models(updated, alarms, settings), alarms, ledger.triaged, fresh.rows, settings),
    )


def _latest_models(ledger: Ledger, alarms: pl.DataFrame, settings: Alarms) -> list[Model]:
    """A pattern that has had nothing to triage under these settings gets a model for the report alone."""
    models = []
    for pattern, own in each_pattern(with_subject_history(with_outcomes(alarms, ledger.triaged))):
        versions = kept_for(pattern, ledger.models, settings)["model_version"].to_list()
        models.append(
            ledger.load(versions[-1]) if versions else fit_model(pattern, own, day_after(own), settings)
        )
    return models

"""Schedules and sensors: what starts runs, and what tells people, when nobody is watching."""

import json
from datetime import date, timedelta

import dagster as dg

from platform_aml.operations.alerts import report_failed_run, send_alerts
from platform_aml.store.store import now
from platform_aml.tables.inputs import TRADES
from platform_aml.tables.trades import TRADE_SCORES
from platform_aml.workspace.arrivals import settled_inputs
from platform_aml.workspace.home import Workspace
from platform_aml.workspace.payment_log import PaymentLog
from platform_aml_orchestration.jobs import main_job
from platform_aml_orchestration.resources import day_tags

SCHEDULE_ON, SENSOR_ON = dg.DefaultScheduleStatus.RUNNING, dg.DefaultSensorStatus.RUNNING


def build_automation(workspace: Workspace) -> dg.Definitions:
    home, settings = workspace.home, workspace.settings.operations

    def unattended_run(first_day: date | None = None) -> dg.RunRequest:
        today = now().date()
        config = {"resources": {"run": {"config": {"home": str(home), "wait_for_writers": True}}}}
        return dg.RunRequest(run_config=config, tags=day_tags((min(first_day or today, today), today)))

    @dg.schedule(
        job=main_job, cron_schedule=settings.nightly, execution_timezone="UTC", default_status=SCHEDULE_ON
    )
    def nightly() -> dg.RunRequest:
        """Takes up whatever is new, with the day's decisions, and checks that every feed is fresh."""
        return unattended_run()

    @dg.schedule(
        job=main_job, cron_schedule="30 * * * *", execution_timezone="UTC", default_status=SCHEDULE_ON
    )
    def missed_days() -> dg.RunRequest | dg.SkipReason:
        """Backfills the days that an outage or a failed run left undone."""
        first = first_missed_day(Workspace(home))
        return unattended_run(first) if first else dg.SkipReason("No day was missed.")

    @dg.sensor(job=main_job, minimum_interval_seconds=10, default_status=SENSOR_ON)
    def new_files(context: dg.SensorEvaluationContext) -> dg.SensorResult | dg.SkipReason:
        """Starts a run when a feed's files or the settings have changed, and are fully written."""
        current = Workspace(home)
        seen, settled = json.loads(context.cursor or "{}"), settled_inputs(current)
        settled["payments held over HTTP"] = str(PaymentLog(current.store).last_hold())
        if settled.items() <= seen.items():
            return dg.SkipReason("Nothing is new, or it is still being written.")
        if current.store.is_running():
            return dg.SkipReason("A run is at work. The next starts after it.")
        return dg.SensorResult([unattended_run()], cursor=json.dumps(seen | settled))

    @dg.sensor(minimum_interval_seconds=60, default_status=SENSOR_ON)
    def undelivered_alerts() -> None:
        """Tells of killed runs, and retries alerts that did not arrive."""
        send_alerts(Workspace(home))

    @dg.run_failure_sensor(default_status=SENSOR_ON)
    def failed_runs(context: dg.RunFailureSensorContext) -> None:
        """Tells of a run that failed, also before its first step."""
        report_failed_run(Workspace(home), context.dagster_run.run_id)

    @dg.op
    def download_lists() -> None:
        from platform_aml.watchlists.fetch import fetch_lists

        current = Workspace(home)
        if failed := [one for one in fetch_lists(current.inbox, current.settings) if one.outcome == "failed"]:
            raise dg.Failure("; ".join(f"{one.name}: {one.detail}" for one in failed))

    @dg.job
    def fetch_lists() -> None:
        """Downloads the watch lists into the inbox, where the sensor finds them."""
        download_lists()

    # Off until the user turns it on: nothing connects out by default.
    list_refresh = dg.ScheduleDefinition(
        name="list_refresh", job=fetch_lists, cron_schedule=settings.list_refresh, execution_timezone="UTC"
    )
    return dg.Definitions(
        jobs=[fetch_lists],
        schedules=[nightly, missed_days, list_refresh],
        sensors=[new_files, undelivered_alerts, failed_runs],
    )


def first_missed_day(workspace: Workspace) -> date | None:
    store = workspace.store
    if store.is_running() or not store.latest_run():
        return None
    published = store.snapshot()
    missed = [
        date.fromisoformat(day)
        for day in published.parts(TRADES).keys() - published.parts(TRADE_SCORES).keys()
    ]
    if store.failed_runs() or now() - published.run.as_of > timedelta(hours=25):
        missed.append(published.run.as_of.date())
    return min(missed, default=None)

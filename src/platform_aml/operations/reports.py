"""Keeping the Data Docs level with the last run."""

from collections.abc import Mapping, Sequence

from platform_aml.quality.redaction import without_data
from platform_aml.store.files import digest
from platform_aml.tables.runs import QUALITY_ALERTS
from platform_aml.workspace.home import Workspace
from platform_aml.workspace.intake import VALIDATIONS


def refresh_data_docs(workspace: Workspace, checks: Mapping[str, Sequence[str]]) -> None:
    """`checks` names each step's checks, so that those that pass are shown too."""
    published, folder = workspace.store.snapshot(), workspace.reports / "data_docs"
    faults: dict[str, dict[str, list[str]]] = {
        step: {name: [] for name in names} for step, names in checks.items()
    }
    failing = published.read(QUALITY_ALERTS).select("asset", "check_name", "message", "remedy")
    for step, check, message, remedy in failing.rows():
        faults.setdefault(step, {}).setdefault(check, []).append(f"{without_data(message)} {remedy}")
    stamp, shown = folder / ".shown", digest(faults, published.versions(VALIDATIONS))
    if not stamp.exists() or stamp.read_text() != shown:
        from platform_aml.quality.data_docs import write_data_docs  # Its import takes seconds.

        suites = {
            feed: published.folder / part.file / "result.json"
            for feed, part in published.parts(VALIDATIONS).items()
        }
        write_data_docs(folder, faults, suites)
        stamp.write_text(shown)

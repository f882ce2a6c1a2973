"""What an earlier release stored still opens."""

from dataclasses import replace

import polars as pl

from platform_aml.store.queries import ask
from platform_aml.tables.inputs import CUSTOMERS
from platform_aml.tables.review import DECISIONS
from platform_aml.workspace.home import Workspace


def test_files_from_before_a_column_was_declared_show_it_as_blank(tmp_path):
    store = Workspace(tmp_path).store
    with store.running("earlier") as run:
        draft = store.draft(run)
        for table in (CUSTOMERS, DECISIONS):
            narrower = replace(table, columns=table.columns[:1])
            draft.write(narrower, pl.DataFrame({table.columns[0].name: ["1"]}))
        store.manifest.commit(run.number, draft.changes)
        store.publish(run)
    for table in (CUSTOMERS, DECISIONS):
        for rows in (ask(store, f"from {table.name}"), store.snapshot().read(table)):
            assert rows.columns == table.schema.names()
            assert rows.row(0)[-1] is None

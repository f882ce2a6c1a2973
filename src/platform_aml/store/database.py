"""The private SQLite files of a workspace: the manifest, the audit trail, the users and the logs."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from platform_aml.errors import AmlError

SECONDS_TO_WAIT_FOR_A_WRITER = 60


@contextmanager
def open_database(path: Path, schema: str, format_version: int) -> Iterator[sqlite3.Connection]:
    """One durable transaction. A new file gets the schema, and one from a later release is refused."""
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
    try:
        with closing(sqlite3.connect(path, timeout=SECONDS_TO_WAIT_FOR_A_WRITER)) as db, db:
            db.execute("pragma synchronous = full")
            (found,) = db.execute("pragma user_version").fetchone()
            if found > format_version:
                raise AmlError(
                    f"{path} has format version {found}, and this release reads up to {format_version}. "
                    "Upgrade platform-aml."
                )
            if not found:
                db.execute("pragma journal_mode = wal")
                db.executescript(f"begin immediate; {schema} pragma user_version = {format_version}; commit;")
            yield db
    except sqlite3.DatabaseError as error:
        raise AmlError(f"{path} can't be used: {error}.") from error

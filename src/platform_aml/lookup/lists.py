"""The lists in force, followed from run to run."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from platform_aml.errors import AmlError
from platform_aml.lookup.background import repeating
from platform_aml.payments.listed import Listed
from platform_aml.progress import log
from platform_aml.screening.index import Index
from platform_aml.screening.scan import screen_one
from platform_aml.store.manifest import Run
from platform_aml.workspace.home import Workspace
from platform_aml.workspace.saved_index import index_version, lists_in_force, open_index

CHECK_SECONDS = 1.0
_WARM_UP = {"name": "Warm Up", "birth_date": ["1970-01-01"]}


class NoListLoaded(AmlError):
    def __init__(self) -> None:
        super().__init__(
            "No watch list is loaded, so nothing was screened. Put one in inbox/watchlists and run `aml run`."
        )


@dataclass(frozen=True)
class Lists:
    """Never changed, so a request that has begun with these ends with these."""

    index: Index
    index_version: str
    # Each list's row of `LIST_VERSIONS`.
    in_force: dict[str, dict[str, Any]]

    @cached_property
    def versions(self) -> dict[str, str]:
        return {name: row["version"] for name, row in self.in_force.items()}

    @cached_property
    def for_payments(self) -> Listed:
        return Listed(self.index)

    @cached_property
    def _order(self) -> tuple[Any, Any]:
        ids = self.index.entries["entry_id"]
        order = ids.arg_sort()
        return ids[order], order

    def entry(self, entry_id: str) -> dict[str, Any] | None:
        """Its row of `LIST_ENTRIES`."""
        ids, order = self._order
        place = ids.search_sorted(entry_id)
        found = place < len(ids) and ids[place] == entry_id
        return self.index.entries.row(order[place], named=True) if found else None


class ListFollower:
    """Takes up each published run and each change of `aml.toml`. After a fault, the last good one serves."""

    def __init__(self, home: Path | str) -> None:
        self.workspace = Workspace.open(home)
        self._lists: Lists | None = None
        self._seen: tuple[Run | None, str] | None = None
        self._fault = ""
        self._checking = threading.Lock()
        self._next_check = time.monotonic() + CHECK_SECONDS
        self.refresh()

    def current(self) -> Lists | None:
        if time.monotonic() >= self._next_check:
            self._next_check = time.monotonic() + CHECK_SECONDS
            self._try_refresh()
        return self._lists

    def required(self) -> Lists:
        if lists := self.current():
            return lists
        raise NoListLoaded

    def refresh(self) -> None:
        with self._checking:
            workspace = Workspace(self.workspace.home)
            seen = workspace.store.latest_run(), workspace.settings.model_dump_json()
            if seen != self._seen:
                self._lists = self._load(workspace, seen[0]) if seen[0] else None
                self.workspace, self._seen = workspace, seen

    @contextmanager
    def in_background(self) -> Iterator[None]:
        """Meanwhile no request waits for a check, or for new lists to load."""
        if self._lists:
            screen_one(_WARM_UP, self._lists.index)
        self._next_check = math.inf
        try:
            with repeating(self._try_refresh, CHECK_SECONDS):
                yield
        finally:
            self._next_check = 0

    def _try_refresh(self) -> None:
        try:
            self.refresh()
            self._fault = ""
        except Exception as error:  # Whatever it is, the watcher must live to see the next run.
            if str(error) != self._fault:
                log.warning("Lookups go on with the lists and settings that they had: %s", error)
            self._fault = str(error)

    def _load(self, workspace: Workspace, run: Run) -> Lists | None:
        published = workspace.store.snapshot(run)
        in_force = {row["list"]: row for row in lists_in_force(published).iter_rows(named=True)}
        if not in_force:
            return None
        version = index_version(published, workspace)
        if self._lists and (self._lists.index_version, self._lists.in_force) == (version, in_force):
            return self._lists
        return Lists(open_index(published, workspace), version, in_force)

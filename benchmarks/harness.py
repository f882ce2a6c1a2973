"""What every benchmark shares: timing a whole command, scoring a result, and one line of the report.

A benchmark module has `measure(bench)`, which yields `Figure`s. `benchmarks/run.py` finds it by itself.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

SECONDS_BETWEEN_SAMPLES = 0.2


@dataclass(frozen=True)
class Timing:
    seconds: float
    cpu_seconds: float
    peak_gb: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.peak_gb:.1f} GB"


@dataclass(frozen=True)
class Figure:
    what: str
    measured: str
    target: str = ""
    baseline: str = ""


def ladder(what: str, sizes: Iterable[int], timed: Callable[[int], Timing | float]) -> Figure:
    """One job at growing sizes. `timed` gives a command's timing, or the seconds of a call."""
    return Figure(what, "; ".join(f"{size:,}: {_shown(timed(size))}" for size in sizes))


def seconds_of(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def _shown(timing: Timing | float) -> str:
    if isinstance(timing, Timing):
        return str(timing)
    return f"{timing:.1f} s" if timing >= 1 else f"{1000 * timing:.3g} ms"


def _bytes_held(pid: int) -> int:
    """By a process and all that it started."""
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        return sum(process.memory_info().rss for process in (parent, *parent.children(recursive=True)))
    return 0


@dataclass(frozen=True)
class Bench:
    shared: Path
    # Large inputs are made once and stay here.
    scratch: Path
    # The Python of an environment with OpenSanctions' matcher, if there is one.
    peer_python: Path | None = None

    def time(self, *command: object) -> Timing:
        """Run a command to its end, and take its wall time and the peak memory of all its processes."""
        with tempfile.TemporaryFile("w+") as output, ThreadPoolExecutor(1) as waiter:
            started = time.perf_counter()
            process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=output)
            ending, peak = waiter.submit(os.wait4, process.pid, 0), 0
            while not wait([ending], SECONDS_BETWEEN_SAMPLES).done:
                peak = max(peak, _bytes_held(process.pid))
            seconds = time.perf_counter() - started
            _, status, usage = ending.result()
            process.returncode = os.waitstatus_to_exitcode(status)
            output.seek(0)
            if process.returncode:
                raise RuntimeError(f"{command} failed:\n{output.read()[-2000:]}")
            # The kernel's figure misses no spike, but a child's starts at its parent's.
            if usage.ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss:
                peak = max(peak, usage.ru_maxrss * 2**10)
            return Timing(seconds, usage.ru_utime + usage.ru_stime, peak / 2**30, output.read())

    def aml(self, *arguments: object) -> Timing:
        return self.time(Path(sys.executable).with_name("aml"), *arguments)

    def tool(self, name: str, *arguments: object) -> Timing:
        return self.time(sys.executable, self.shared / "tools" / name, *arguments)

    def labelled_set(self, name: str) -> Path:
        return self.shared / "benchmarks" / name

    def score(self, name: str, result: Path) -> dict[str, float]:
        return json.loads(self.tool("score", self.labelled_set(name), result, "--json").output)

    def records(self, count: int, seed: int) -> Path:
        """Invented people and firms, as customers or as a list."""
        path = self.scratch / f"records-{count}-{seed}.csv"
        if not path.exists():
            self.tool("make-records", count, seed, path)
        return path

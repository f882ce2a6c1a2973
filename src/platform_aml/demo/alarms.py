"""Invented market-abuse alarms: a year that people decided, and a week that awaits triage."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

import numpy as np
import polars as pl

_DECIDED_DAYS, _UNDECIDED_DAYS = 360, 7
_MARKETS = ("XETR", "XPAR", "XAMS", "XMAD")


class Value(NamedTuple):
    """A positive quantity. In an abusive alarm it is `when_abusive` times as large."""

    typical: float
    spread: float = 0.45
    when_abusive: float = 1
    signed: bool = False


@dataclass(frozen=True)
class Pattern:
    name: str
    # Each takes the values in order.
    wordings: tuple[str, ...]
    values: tuple[Value, ...]
    decided: int
    signalled: int
    undecided: int = 0
    planted: int = 0


PATTERNS = (
    Pattern(
        "Closing Auction Pressure",
        (
            "At {clock} on {day}, client ({name}) had a {effect} effect on {market}. "
            "Auction share was {0:.1f}%, and its usual share is {1:.1f}%. "
            "The closing price moved {2:+.2f}%, while the index moved {3:+.2f}% and the sector {4:+.2f}%. "
            "Orders entered: {5:.0f}; orders amended: {6:.0f}; orders withdrawn: {7:.0f}; "
            "seconds before the close: {8:.0f}. Purchases were EUR {9:,.2f} and sales were EUR {10:,.2f}. "
            "The overnight position is EUR {11:,.0f}, with a valuation gain of EUR {12:,.0f}. "
            "The spread was {13:.1f} bps, book depth was {14:,.0f} shares, and daily volume was {15:,.0f}. "
            "The next opening reversed {16:.0f}% of the move.",
        ),
        (
            Value(9, when_abusive=3),  # auction share
            Value(8),
            Value(0.5, when_abusive=2.5, signed=True),  # closing price
            Value(0.4, signed=True),
            Value(0.5, signed=True),
            Value(12),  # orders
            Value(4),
            Value(3),
            Value(140, when_abusive=0.35),  # seconds before the close
            Value(180_000, 1),
            Value(150_000, 1),
            Value(900_000, 1, signed=True),  # overnight position
            Value(4000, 1),
            Value(11),  # spread
            Value(25_000, 0.8),
            Value(700_000, 0.8),
            Value(20, 0.3, when_abusive=1.5),  # reversal
        ),
        decided=4000,
        signalled=140,
        undecided=150,
        planted=2,
    ),
    Pattern(
        "Spoofing",
        (
            "Client {name} placed {0:.0f} orders on {market} at {clock}. The cancelled share was {1:.1f}%, "
            "the median lifetime was {2:,.0f} ms, and the opposite side traded EUR {3:,.0f}.",
            "Order book alert on {market}; orders={0:.0f}; cancelled share={1:.1f}%; "
            "median lifetime={2:,.0f} ms; opposite side=EUR {3:,.0f}; client={name}",
        ),
        (
            Value(40),
            Value(35, 0.15, when_abusive=1.45),
            Value(2500, 0.6, when_abusive=0.2),
            Value(60_000, 0.9),
        ),
        decided=2500,
        signalled=110,
        undecided=100,
        planted=1,
    ),
    Pattern(
        "Trading Ahead of News",
        (
            "Client ({name}) bought EUR {0:,.0f} on {market}, with {1:.0f} hours to go "
            "before an announcement. The price then moved {2:+.1f}%.",
        ),
        (Value(45_000, 0.8, when_abusive=2), Value(50, 0.6, when_abusive=0.5), Value(6)),
        decided=300,
        signalled=9,
        undecided=10,
    ),
)


class InventedAlarms(NamedTuple):
    alarms: pl.DataFrame
    # The ids of the undecided alarms that are plainly abusive.
    planted: list[str]


def invent_alarms(
    subjects: Mapping[str, str], last_day: date, seed: int = 0, patterns: Sequence[Pattern] = PATTERNS
) -> InventedAlarms:
    """`subjects` gives each subject's name by its id."""
    random = np.random.default_rng(seed)
    end = datetime.combine(last_day, time())
    rows = []
    for pattern in patterns:
        # How abusive each alarm is: 0 not at all, 1 as a typical signalled one.
        batches = (
            ("closed", pattern.decided - pattern.signalled, 0),
            ("signalled", pattern.signalled, 1),
            (None, pattern.undecided, 0),
            (None, pattern.planted, 1.6),
        )
        for status, count, abuse in batches:
            days_ago = random.integers(_DECIDED_DAYS if status else _UNDECIDED_DAYS, size=count)
            for days, subject in zip(days_ago, random.choice(list(subjects), count).tolist(), strict=True):
                day = end - timedelta(int(days) + (_UNDECIDED_DAYS + 2 if status else 0))
                raised_at = day + timedelta(seconds=int(random.integers(9 * 3600, 17 * 3600)))
                text = _text(pattern, abuse, subjects[subject], raised_at, random)
                decided_at = raised_at + timedelta(1) if status else None
                rows.append((raised_at, pattern.name, text, subject, status, decided_at, abuse > 1))
    columns = ["raised_at", "pattern", "text", "subject_id", "status", "decided_at", "planted"]
    alarms = pl.DataFrame(rows, columns, orient="row", infer_schema_length=None).sort("raised_at", "text")
    alarms = alarms.select(pl.format("A{}", pl.row_index() + 100_001).alias("alarm_id"), pl.all())
    return InventedAlarms(alarms.drop("planted"), alarms.filter("planted")["alarm_id"].to_list())


def _text(pattern: Pattern, abuse: float, name: str, raised_at: datetime, random: np.random.Generator) -> str:
    # A planted alarm is clear-cut: what luck gives its values can't hide it.
    luck = random.normal(size=len(pattern.values)) * (0.3 if abuse > 1 else 1)
    signs = random.choice([-1, 1], len(pattern.values))
    values = [
        value.typical
        * np.exp(value.spread * draw)
        * value.when_abusive**abuse
        * (sign if value.signed else 1)
        for value, draw, sign in zip(pattern.values, luck, signs, strict=True)
    ]
    return pattern.wordings[random.integers(len(pattern.wordings))].format(
        *values,
        name=name,
        day=raised_at.date(),
        clock=f"{raised_at:%H:%M:%S}",
        market=_MARKETS[random.integers(len(_MARKETS))],
        effect="negative" if values[2] < 0 else "positive",
    )

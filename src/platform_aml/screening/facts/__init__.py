"""Evidence beside the name. Each field is a set of values: missing is no evidence, contradicting is."""

from typing import NamedTuple

import numpy as np

from platform_aml.screening.facts import birth_date, birth_place, country, gender, identifiers, party_type
from platform_aml.screening.facts.fact import MISSING, ValuePairs

FACTS = (
    birth_date.FACT,
    identifiers.FACT,
    party_type.FACT,
    country.FACT,
    gender.FACT,
    birth_place.FACT,
)
# The facts that blocking and the comparison of names also look at.
BIRTH_DATE, IDENTIFIERS, TYPE = map(FACTS.index, (birth_date.FACT, identifiers.FACT, party_type.FACT))
_NEVER = 255
_FIRST_CONTRADICTION = np.array([fact.first_contradiction or _NEVER for fact in FACTS])


class Facts(NamedTuple):
    """For each party and fact, where its values start and end."""

    spans: np.ndarray
    values: np.ndarray


def fact_levels(ours: Facts, customers: np.ndarray, theirs: Facts, entries: np.ndarray) -> np.ndarray:
    """A row for each pair of a customer and an entry, with its level of each fact."""
    levels = np.full((len(customers), len(FACTS)), MISSING, np.uint8)
    for number, fact in enumerate(FACTS):
        fact.compare(ValuePairs(number, *ours, customers, *theirs, entries, levels))
    return levels


def is_contradicted(levels: np.ndarray) -> np.ndarray:
    """For each row of `fact_levels`, whether any fact speaks against the pair."""
    return np.any(levels >= _FIRST_CONTRADICTION, axis=1)

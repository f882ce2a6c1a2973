"""A scored pair in an analyst's terms: the reason, the evidence and what it rests on."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from platform_aml.screening.alignment import KINDS
from platform_aml.screening.facts import FACTS
from platform_aml.screening.facts.fact import MISSING
from platform_aml.screening.features import Comparer, Features
from platform_aml.screening.index import Index
from platform_aml.screening.model import LEVELS
from platform_aml.screening.name_features import Measure
from platform_aml.screening.parties import FIELDS, Parties, Party, values_of
from platform_aml.screening.scoring.fellegi_sunter import FellegiSunter, comparison_levels

_LONGEST_QUOTE = 200
_TOLD = {
    (fact.field, name): level.told for fact in FACTS for name, level in fact.levels.items() if level.told
}


class Scored(NamedTuple):
    features: Features
    # For each pair and each of the user's own features, whether it holds.
    own: np.ndarray
    probability: np.ndarray
    decision: np.ndarray

    def take(self, rows: np.ndarray) -> "Scored":
        return Scored(self.features.take(rows), self.own[rows], self.probability[rows], self.decision[rows])


@dataclass(frozen=True)
class Hit:
    """`evidence` has the two names, their aligned `words`, and `features`, each with a level and a weight."""

    entry_id: str
    list: str
    entry_name: str | None
    probability: float
    risk: float
    decision: str
    reason: str
    evidence: dict[str, Any]
    basis: str


class _Name(NamedTuple):
    field: str | None
    place: int
    words: list[str]

    def quote(self, party: Party) -> str | None:
        return values_of(party, self.field)[self.place][:_LONGEST_QUOTE] if self.field else None


def describe(scored: Scored, customers: Sequence[Party], comparer: Comparer, index: Index) -> Iterator[Hit]:
    """One hit for each scored pair. `customers` has the record of each pair's customer."""
    features, scorer = scored.features, FellegiSunter(index.model)
    entries = [index.entries.row(row, named=True) for row in features.entry.tolist()]
    names = _names_compared(features, customers, entries, comparer)
    weighed = _comparisons_weighed(features, scorer)
    for row, (customer, entry) in enumerate(zip(customers, entries, strict=True)):
        own = list(compress(index.settings.rules.pair_features, scored.own[row]))
        held = [{"feature": feature.name, "level": "holds", "weight": feature.weight} for feature in own]
        evidence = names[row]
        evidence.update(prior=round(scorer.prior, 2), features=weighed[row] + held)
        if index.settings.screening.scorer != "fellegi_sunter":
            evidence["scorer"] = index.settings.screening.scorer
        is_same, own_names = features.measures[row, Measure.SAME_WORDS] > 0, [feature.name for feature in own]
        yield Hit(
            entry_id=entry["entry_id"],
            list=entry["list"],
            entry_name=entry["name"],
            probability=float(scored.probability[row]),
            risk=entry["risk"],
            decision=str(scored.decision[row]),
            reason=_reason(evidence, entry["name"], is_same, own_names),
            evidence=evidence,
            basis=_basis(customer, entry, evidence["words"], own_names),
        )


def _names_compared(
    features: Features, customers: Sequence[Party], entries: Sequence[Party], comparer: Comparer
) -> list[dict[str, Any]]:
    """For each pair, the two names and their aligned words. Of a text, only the name in it is quoted."""
    our_names = _names(comparer.customers, features.customer_name)
    their_names = _names(comparer.entries, features.entry_name)
    are_inside = (features.measures[:, Measure.INSIDE_LONGER_TEXT] > 0).tolist()
    compared = []
    for row, links in enumerate(comparer.links(features)):
        ours, theirs = our_names[row], their_names[row]
        words = _aligned(ours.words, theirs.words, links, are_inside[row])
        stretch = (word["customer"] for word in words if word["customer"])
        compared.append(
            {
                "customer_name": " ".join(stretch) if are_inside[row] else ours.quote(customers[row]),
                "customer_field": ours.field,
                "entry_name": theirs.quote(entries[row]),
                "entry_field": theirs.field,
                "words": words,
            }
        )
    return compared


def _comparisons_weighed(features: Features, scorer: FellegiSunter) -> list[list[dict[str, Any]]]:
    """For each pair, the level and weight of each comparison that isn't missing."""
    weights = np.column_stack(scorer.parts(features)).round(2).tolist()
    return [
        [
            {"feature": name, "level": LEVELS[name][level - 1], "weight": weight}
            for name, level, weight in zip(LEVELS, levels, bits, strict=True)
            if level != MISSING
        ]
        for levels, bits in zip(comparison_levels(features).tolist(), weights, strict=True)
    ]


def _names(parties: Parties, rows: np.ndarray) -> list[_Name]:
    named = rows[rows >= 0]
    places = parties.names[["field", "place"]][named].tolist()
    found = (
        _Name(FIELDS[field], place, words)
        for (field, place), words in zip(places, parties.texts(named), strict=True)
    )
    return [next(found) if row >= 0 else _Name(None, 0, []) for row in rows.tolist()]


def _aligned(ours: list[str], theirs: list[str], links: np.ndarray, is_inside: bool) -> list[dict[str, Any]]:
    """The customer's words in order, each with its partner if it has one, then the entry's other words."""
    placed, our_used, their_used = {}, 0, 0
    for our_mask, their_mask, i, j, kind, cost, _, _, bits in links.tolist():
        our_used, their_used = our_used | our_mask, their_used | their_mask
        customer, entry = _run(ours, i, our_mask), _run(theirs, j, their_mask)
        placed[i] = {
            "customer": customer,
            "entry": entry,
            "how": KINDS[kind],
            "bits": round(bits - cost / 10, 1),
        }
    for i in range(min(placed), max(placed)) if is_inside and placed else range(len(ours)):
        if not our_used >> i & 1:
            placed[i] = {"customer": ours[i], "entry": None}
    left = [{"customer": None, "entry": word} for j, word in enumerate(theirs) if not their_used >> j & 1]
    return [placed[i] for i in sorted(placed)] + left


def _run(words: list[str], start: int, mask: int) -> str:
    return words[start] if mask == 1 << start else " ".join((words * 2)[start : start + mask.bit_count()])


def _reason(evidence: dict[str, Any], main_name: str | None, is_same: bool, own: list[str]) -> str:
    levels = {found["feature"]: found["level"] for found in evidence["features"]}
    told = [_TOLD[found] for found in levels.items() if found in _TOLD] + [f"'{name}' holds" for name in own]
    listed = f"'{evidence['entry_name']}'"
    if evidence["entry_field"] != "name":
        alias = "a weak alias" if evidence["entry_field"] == "weak_aliases" else "an alias"
        listed += f", {alias} of '{main_name}'" if main_name else f", {alias}"
    where = evidence["customer_field"]
    ours = f"'{evidence['customer_name']}'" + (
        f" in the {where.replace('_', ' ')}" if where not in (None, "name") else ""
    )
    if "name" not in levels:
        opening = "There are no names to compare"
    elif is_same and any(word.get("how") == "respelled" for word in evidence["words"]):
        opening = f"{ours} is another spelling of {listed}"
    elif is_same:
        opening = f"{ours} has the same words as {listed}"
    elif levels["name"] == "unrelated":
        opening = f"{ours} is unlike {listed}"
    else:
        likeness = "unmistakable" if levels["name"] == "beyond doubt" else levels["name"]
        opening = f"{ours} bears {'an' if likeness[0] == 'u' else 'a'} {likeness} likeness to {listed}"
    return "; ".join([opening, *told]) + "."


def _basis(customer: Party, entry: Party, words: list[dict[str, Any]], own: list[str]) -> str:
    """The cleaned words of the two names and both sides' facts, but no address, programme or other alias."""
    names = [sorted(word[side] for word in words if word[side]) for side in ("customer", "entry")]
    # Blank fields are left out, so that a new fact reopens no decision on parties that don't have it.
    facts = [
        {fact.field: sorted(values) for fact in FACTS if (values := values_of(party, fact.field))}
        for party in (customer, entry)
    ]
    return hashlib.blake2b(repr([names, facts, own]).encode(), digest_size=16).hexdigest()

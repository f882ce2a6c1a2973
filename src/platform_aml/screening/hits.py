"""A scored pair in an analyst's terms: the reason, the evidence and what it rests on."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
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


def describe(scored: Scored, customers: Sequence[Party], comparer: Comparer, index: Index) -> Iterator[Hit]:
    """One hit for each scored pair. `customers` has the record of each pair's customer."""
    features = scored.features
    scorer = FellegiSunter(index.model)
    rows = zip(
        customers,
        (index.entries.row(row, named=True) for row in features.entry.tolist()),
        _names(comparer.customers, features.customer_name),
        _names(comparer.entries, features.entry_name),
        comparer.links(features),
        comparison_levels(features).tolist(),
        np.column_stack(scorer.parts(features)).round(2).tolist(),
        features.measures[:, [Measure.SAME_WORDS, Measure.INSIDE_LONGER_TEXT]].tolist(),
        zip(scored.own.tolist(), scored.probability.tolist(), scored.decision.tolist(), strict=True),
        strict=True,
    )
    for customer, entry, ours, theirs, links, levels, bits, (is_same, is_inside), outcome in rows:
        holds, probability, decision = outcome
        own = [
            feature for feature, held in zip(index.settings.rules.pair_features, holds, strict=True) if held
        ]
        found = [
            {"feature": name, "level": named[level - 1], "weight": weight}
            for (name, named), level, weight in zip(LEVELS.items(), levels, bits, strict=True)
            if level != MISSING
        ] + [{"feature": feature.name, "level": "holds", "weight": feature.weight} for feature in own]
        words = _aligned(ours.words, theirs.words, links, is_inside)
        evidence = {
            "customer_name": " ".join(word["customer"] for word in words if word["customer"])
            if is_inside
            else ours.quote(customer),
            "customer_field": ours.field,
            "entry_name": theirs.quote(entry),
            "entry_field": theirs.field,
            "words": words,
            "prior": round(scorer.prior, 2),
            "features": found,
        }
        if index.settings.screening.scorer != "fellegi_sunter":
            evidence["scorer"] = index.settings.screening.scorer
        reason = _reason(evidence, entry["name"], is_same, [feature.name for feature in own])
        basis = _basis(customer, entry, words, [feature.name for feature in own])
        yield Hit(
            entry["entry_id"],
            entry["list"],
            entry["name"],
            probability,
            entry["risk"],
            decision,
            reason,
            evidence,
            basis,
        )


class _Name(NamedTuple):
    field: str | None
    place: int
    words: list[str]

    def quote(self, party: Party) -> str | None:
        return values_of(party, self.field)[self.place][:_LONGEST_QUOTE] if self.field else None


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

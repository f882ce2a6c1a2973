"""Places agree if they share a word, since one record gives the town and another the province too."""

from collections.abc import Iterable

from platform_aml.names.cleaning import clean_name
from platform_aml.names.words import Role
from platform_aml.screening.facts.fact import Fact, Level, stable_hash


def _encode(place: str) -> Iterable[int]:
    words, roles = clean_name(place, "organisation")
    return (stable_hash(word.sound) for word, role in zip(words, roles, strict=True) if role != Role.FILLER)


FACT = Fact(
    "birth_place",
    _encode,
    {"same": Level(0.8, 5, "the place of birth agrees"), "different": Level(0.2, -2.3)},
)

"""Embargoed countries and places, by their codes and by their names."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import polars as pl
from anyascii import anyascii

from platform_aml.errors import InputError
from platform_aml.readers.feeds import read_feed
from platform_aml.readers.payments.payment import Field
from platform_aml.readers.values.text import split_values
from platform_aml.settings import Settings
from platform_aml.tables.payments import EMBARGOES

_SHIPPED = Path(__file__).with_name("embargoes.csv")
_IBAN = re.compile(r"iban:([A-Z]{2})\d\d[A-Z0-9 ]{11,}")
_UNSPACED_SCRIPT = re.compile("[\u2e80-\u9fff\uac00-\ud7af]")
_WITHIN_WORD = re.compile(r"'|(?<=\b[a-z])\.(?=[a-z]\b)")
_WORDS = re.compile("[a-z]+")


class Embargo(NamedTuple):
    name: str
    risk: float


class Mention(NamedTuple):
    embargo: Embargo
    # Such as `the BIC`, or blank for a place in words.
    coded_as: str
    value: str


def embargo_table(settings: Settings) -> Path:
    """The user's or else ours."""
    path = settings.payments.embargoes or _SHIPPED
    if not path.is_file():
        raise InputError(f"{path}: payments.embargoes names this table, and there is no such file")
    return path


def read_embargoes(settings: Settings) -> pl.DataFrame:
    """The table is used whole or not at all: a lost row would release payments."""
    path = embargo_table(settings)
    loaded = read_feed(EMBARGOES, path, Settings())
    if loaded.rejected.height:
        line, cause = loaded.rejected.select("line", "cause").row(0)
        raise InputError(f"{path}, line {line}: {cause}")
    return EMBARGOES.conform(loaded.rows)


class Embargoes:
    def __init__(self, table: pl.DataFrame) -> None:
        self._by_code: dict[str, Embargo] = {}
        # By its first word, each phrase and what it names, longest first. One under `unless` names nothing.
        self._phrases: dict[str, list[tuple[list[str], Embargo | None]]] = {}
        self._unspaced: dict[str, Embargo] = {}
        for row in table.sort("risk", "embargo").iter_rows(named=True):
            embargo = Embargo(row["embargo"], row["risk"])
            self._by_code |= dict.fromkeys(re.findall("[A-Z]+", (row["codes"] or "").upper()), embargo)
            for place in (embargo.name, *split_values(row["places"] or "")):
                if _UNSPACED_SCRIPT.search(place):
                    self._unspaced[place] = embargo
                else:
                    self._add(place, embargo)
            for phrase in split_values(row["unless"] or ""):
                self._add(phrase, None)

    def _add(self, phrase: str, embargo: Embargo | None) -> None:
        if words := _words(phrase):
            alike = self._phrases.setdefault(words[0], [])
            alike.append((words, embargo))
            alike.sort(key=lambda known: -len(known[0]))

    def mentions(self, field: Field, identifiers: tuple[str, ...]) -> list[Mention]:
        """One for each embargo, by a code if there is one."""
        named = [mention for text in (*field.names, *field.texts) for mention in self._named(text)]
        named += [one for cut in field.breaks for one in self._named(cut.mended) if cut.hid(one.value)]
        coded = [
            Mention(self._by_code[code], coded_as, value)
            for code, coded_as, value in _codes(field, identifiers)
            if code in self._by_code
        ]
        return list({mention.embargo: mention for mention in reversed(coded + named)}.values())

    def _named(self, text: str) -> Iterator[Mention]:
        if not text.isascii():
            yield from (
                Mention(self._unspaced[place], "", place) for place in self._unspaced if place in text
            )
        words = _words(text)
        if self._phrases.keys().isdisjoint(words):
            return
        excused_until = 0
        for start, word in enumerate(words):
            if start < excused_until:
                continue
            for phrase, embargo in self._phrases.get(word, ()):
                if words[start : start + len(phrase)] == phrase:
                    if embargo:
                        yield Mention(embargo, "", " ".join(phrase).title())
                    else:
                        excused_until = start + len(phrase)
                    break


def _codes(field: Field, identifiers: tuple[str, ...]) -> Iterator[tuple[str, str, str]]:
    """Each code of a country or currency, what it came in, and that value."""
    for code in field.codes:
        yield code, "the code", code
    for identifier in identifiers:
        kind, _, value = identifier.partition(":")
        if kind == "bic":
            yield value[4:6].upper(), "the BIC", value
        elif iban := _IBAN.fullmatch(f"{kind}:{value.upper()}"):
            yield iban[1], "the IBAN", value


def _words(text: str) -> list[str]:
    """`D.P.R.K.` is one word, as is `People's`, and `IRAN2024` has one."""
    plain = (text if text.isascii() else anyascii(text)).lower()
    return _WORDS.findall(_WITHIN_WORD.sub("", plain) if "." in plain or "'" in plain else plain)

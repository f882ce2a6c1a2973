"""BICs, IBANs and other identifiers that stand in a payment's names and text."""

import re
from collections.abc import Iterator

from stdnum.iso7064 import mod_97_10

from platform_aml.readers.payments.payment import BIC, Field
from platform_aml.screening.facts.identifiers import identifiers_in

_SHORTEST_IBAN = 15
_CALLED_BIC = re.compile(rf"\b(?:BIC|SWIFT)(?: ?CODE)?\W{{1,3}}({BIC.pattern})\b")
_MAY_BE_BIC = re.compile(r"\b[A-Z]{6}[A-Z0-9]{2}(?:[A-Z0-9]{3})?\b")
_IBAN = re.compile(r"\b[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?\b", re.I)
# A quick test for what the core's slower search may find.
_MAY_HOLD_NUMBER = re.compile(r"\d{7}|\w{15}")


def stated_identifiers(field: Field) -> tuple[str, ...]:
    """Those sure enough to tell a country: the field's own, valid IBANs, and BICs that are called so."""
    found = field.identifiers
    for text in (*field.names, *field.texts):
        if "BIC" in text or "SWIFT" in text:
            found += tuple(f"bic:{bic}" for bic in _CALLED_BIC.findall(text))
        if written := _IBAN.findall(text):
            found += tuple(f"iban:{iban}" for one in written for iban in _valid_ibans(one))
    return found


def possible_identifiers(field: Field) -> Iterator[str]:
    """Those that count only if they are listed. Any word of eight letters has the shape of a BIC."""
    yield from (f"bic:{name}" for name in field.names if _MAY_BE_BIC.fullmatch(name))
    yield from (f"bic:{bic}" for text in field.texts for bic in _MAY_BE_BIC.findall(text))
    for text in filter(_MAY_HOLD_NUMBER.search, (*field.names, *field.texts)):
        yield from identifiers_in(text)


def _valid_ibans(written: str) -> Iterator[str]:
    """One written in groups of four may have taken in the words after it."""
    groups = written.upper().split()
    for end in range(len(groups), 0, -1):
        iban = "".join(groups[:end])
        if len(iban) >= _SHORTEST_IBAN and mod_97_10.is_valid(iban[4:] + iban[:4]):
            yield iban

"""Opens a text file in its encoding."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import filterfalse
from typing import TextIO

import chardetng_py

from platform_aml.progress import log
from platform_aml.readers import limits
from platform_aml.readers.formats.request import Request

SAMPLE_BYTES = 2**18
# So few accents read well in any Latin code page, so the detector is told to expect the Western one.
FEW_ACCENTS = 12


@contextmanager
def opened(request: Request) -> Iterator[TextIO]:
    encoding = request.options.encoding or _detected(request)
    try:
        with request.path.open(encoding="utf-8-sig" if encoding == "utf-8" else encoding, newline="") as file:
            yield file
    except (UnicodeError, LookupError) as error:
        raise request.error(f"it is not all {encoding} text; set {request.setting('encoding')}") from error


def _detected(request: Request) -> str:
    with request.path.open("rb") as file:
        # This tells UTF-16 and UTF-32 by their first bytes, in any text that starts in ASCII.
        if (unicode := json.detect_encoding(file.read(4))) != "utf-8":
            return unicode
        file.seek(0)
        # Each block ends with a line, and so with a whole character.
        blocks = iter(lambda: file.read(SAMPLE_BYTES) + file.readline(limits.LINE_CHARACTERS), b"")
        if not (sample := next(filterfalse(_is_utf8, blocks), None)):
            return "utf-8"
    foreign = [character for character in sample.decode(errors="replace") if not character.isascii()]
    if foreign.count("\ufffd") * 4 < len(foreign):
        raise request.error("it is UTF-8 with some bytes that are not; save it again in one encoding")
    if request.code_page:
        return request.code_page
    encoding = chardetng_py.detect(
        sample[: 2 * SAMPLE_BYTES], tld=b"fr" if len(foreign) < FEW_ACCENTS else None
    )
    log.warning("%s: read as %s. If not so, set %s.", request.name, encoding, request.setting("encoding"))
    return encoding


def _is_utf8(block: bytes) -> bool:
    return block.decode(errors="ignore").encode() == block

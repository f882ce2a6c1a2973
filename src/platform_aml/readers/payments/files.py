"""Payment messages from a file or from a request's body."""

import json
import re
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import polars as pl

from platform_aml.errors import InputError
from platform_aml.readers.formats.encoding import opened
from platform_aml.readers.formats.request import Request
from platform_aml.readers.payments.parsing import message_hash, split_messages
from platform_aml.settings import Settings
from platform_aml.tables.payments import PAYMENT_MESSAGES

LARGEST_FILE = 2**28
_HEAD = 200
_DECLARED_CODE_PAGE = re.compile(
    rb"""\s*<\?xml[^>]*encoding=["']((?:iso|latin|windows|cp|koi8|gb|big5|shift|euc)[\w-]*)""", re.I
)


class Message(NamedTuple):
    """A row of `PAYMENT_MESSAGES`."""

    message_hash: str
    received_at: datetime
    source: str
    line: int
    content: str


def read_messages(
    path: Path, name: str, settings: Settings, received_at: datetime | None = None
) -> list[Message]:
    """A file was received when it was last written, unless the caller knows better."""
    state = path.stat()
    if state.st_size > LARGEST_FILE:
        raise InputError(f"{name}: a file of payments may have {LARGEST_FILE >> 20} MB; split it")
    with path.open("rb") as raw:
        code_page = _code_page(raw.read(_HEAD))
    try:
        with opened(Request(path, name, settings.sources.payments, "payments", code_page=code_page)) as file:
            text = file.read()
    except InputError:
        # The messages with such bytes are held, and the others go on.
        text = path.read_text("utf-8", errors="replace")
    written = min(datetime.fromtimestamp(state.st_mtime, UTC), datetime.now(UTC)).replace(tzinfo=None)
    return messages_in(text, name, received_at or written)


def decoded(body: bytes) -> str:
    """Unicode, or the code page that its XML declares. Other bytes are marked, which holds their message."""
    for encoding in filter(None, (json.detect_encoding(body), _code_page(body[:_HEAD]))):
        with suppress(UnicodeError, LookupError):
            return body.decode(encoding)
    return body.decode(errors="replace")


def messages_in(text: str, source: str, received_at: datetime) -> list[Message]:
    return [
        Message(message_hash(message), received_at, source, line, message)
        for line, message in split_messages(text)
    ]


def first_receipts(messages: list[Message]) -> pl.DataFrame:
    """As `PAYMENT_MESSAGES`. The same content, wherever it comes again, is the same message."""
    rows = pl.DataFrame(messages, PAYMENT_MESSAGES.schema, orient="row")
    return rows.sort("received_at", "source", "line").unique(
        "message_hash", keep="first", maintain_order=True
    )


def _code_page(head: bytes) -> str | None:
    """One name is too little text to guess it from, and a wrong guess would hide that name."""
    declared = _DECLARED_CODE_PAGE.match(head)
    return declared[1].decode() if declared else None

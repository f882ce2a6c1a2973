"""Counts as a sentence has them."""


def counted(count: int, noun: str, plural: str = "") -> str:
    """As in "1 file", "2,400 files" and, given the plural, "3 parties"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"

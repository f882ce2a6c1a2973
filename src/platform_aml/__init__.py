"""A financial-crime platform for one small machine. `Screener` looks parties up from Python."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from platform_aml.lookup.lists import NoListLoaded
    from platform_aml.lookup.query import Answer
    from platform_aml.lookup.screener import Screener
    from platform_aml.screening.hits import Hit

__all__ = ["Answer", "Hit", "NoListLoaded", "Screener"]

_MODULE_OF = {"Answer": "query", "Hit": "query", "NoListLoaded": "lists", "Screener": "screener"}


def __getattr__(name: str) -> Any:
    """Imports on first use, since every command passes through this package."""
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'platform_aml' has no attribute '{name}'")
    return getattr(importlib.import_module(f"platform_aml.lookup.{_MODULE_OF[name]}"), name)

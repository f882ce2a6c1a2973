"""Great Expectations' Data Docs, as pages that load nothing from outside."""

import html
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import lxml.html
from lxml.html import builder

from platform_aml.english import counted
from platform_aml.quality.expectations import validate_counts

STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; margin: 2rem auto; max-width: 72rem; padding: 0 1rem }
table { border-collapse: collapse; width: 100%; margin-bottom: 1.5rem }
td, th { border-bottom: 1px solid #dde1e7; padding: .35rem .6rem; text-align: left; vertical-align: top }
th:first-child { width: 5rem } th:last-child { width: 12rem }
h1 { font-size: 1.5rem } h5, h6 { font-size: 1.05rem; margin: 1.5rem 0 .3rem } i { font-style: normal }
nav a { margin-right: 1rem }
.text-danger { color: #b3261e; font-weight: 600 } .text-success { color: #1b6e3c }
.badge { background: #eef1f5; border-radius: 3px; padding: 0 .3rem }
"""


def write_data_docs(
    folder: Path, faults: Mapping[str, Mapping[str, list[str]]], suites: Mapping[str, Path]
) -> None:
    """`index.html` has every asset's checks with their faults. Each feed's last validation has a page."""
    from great_expectations.core.expectation_validation_result import expectationSuiteValidationResultSchema

    described = {
        (asset, check): (
            len(found),
            html.escape(f"{check}: {' '.join(found) or 'no fault'}").replace("$", "$$"),
        )
        for asset, checks in faults.items()
        for check, found in checks.items()
    }
    results = {"index": validate_counts("all checks", described)} | {
        name: expectationSuiteValidationResultSchema.load(json.loads(path.read_text("utf-8")))
        for name, path in suites.items()
    }
    folder.mkdir(exist_ok=True)
    for name, result in results.items():
        (folder / f"{name}.html").write_bytes(_page(name, result, list(results)))


def _page(name: str, result: Any, pages: list[str]) -> bytes:
    from great_expectations.render.renderer import ValidationResultsPageRenderer
    from great_expectations.render.view import DefaultJinjaPageView

    rendered = lxml.html.fromstring(
        DefaultJinjaPageView().render(ValidationResultsPageRenderer().render(result))
    )
    # The stock page takes its scripts, styles and status icons from the internet. Only its content is kept.
    _overview, *sections = rendered.find_class("ge-section")
    for section in sections:
        for needless in section.xpath(".//script | .//style | .//img | .//link"):
            needless.drop_tree()
        for icon in section.xpath(".//i[contains(@class, 'text-')]"):
            icon.text = "passed" if "text-success" in icon.get("class") else "failed"
    sections.sort(key=lambda section: not section.find_class("text-danger"))
    failed = sum(not each.success for each in result.results)
    heading = builder.H1(f"{_title(name)}: {failed} of {counted(len(result.results), 'check')} failed")
    head = builder.HEAD(
        builder.META(charset="utf-8"),
        builder.META(
            {
                "http-equiv": "Content-Security-Policy",
                "content": "default-src 'none'; style-src 'unsafe-inline'",
            }
        ),
        builder.TITLE(f"Data Docs: {_title(name)}"),
        builder.STYLE(STYLE),
    )
    links = builder.E.nav(*(builder.A(_title(page), href=f"{page}.html") for page in pages))
    return bytes(
        lxml.html.tostring(
            builder.HTML(head, builder.BODY(links, heading, *sections)), doctype="<!doctype html>"
        )
    )


def _title(page: str) -> str:
    return "All assets" if page == "index" else page

"""The docs' links lead somewhere, and their settings, SQL and command names are real."""

import re
import runpy
from pathlib import Path

import pytest
import typer.main

from banks import Bank
from docs.pages import PAGES, ROOT, blocks_of, each_block
from platform_aml.cli.app import build_app
from platform_aml.settings import load_settings
from platform_aml_orchestration import cli

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def test_the_generated_pages_are_current():
    for name, page in runpy.run_path(ROOT / "docs" / "generate.py")["PAGES"].items():
        assert (ROOT / "docs" / name).read_text("utf-8") == page(), "run python docs/generate.py"


@each_page
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@each_page
def test_every_block_names_its_language_and_so_gets_tested(page):
    assert all(language for language, _ in blocks_of(page))


@each_page
def test_commands_and_options_in_running_text_exist(page):
    aml = typer.main.get_command(build_app(cli.app))
    for quoted in re.findall(r"`aml ([^`]+)`", page.read_text("utf-8")):
        command, words = aml, quoted.split()
        while hasattr(command, "commands") and words and words[0].isascii() and words[0][0].islower():
            command = command.commands[words.pop(0)]
        known = {option for parameter in command.params for option in parameter.opts}
        assert {word for word in words if word.startswith("--")} <= {*known, "--help"}, quoted


@pytest.mark.parametrize("query", each_block("sql"))
def test_sql_runs_on_the_demo(demo_home, query):
    assert Bank(demo_home).rows(f"describe {query}")
    assert isinstance(Bank(demo_home).rows(query), list)


@pytest.mark.parametrize("block", each_block("toml"))
def test_settings_load(block, tmp_path):
    for named in re.findall(r'"([\w./-]+\.(?:csv|pem|json))"', block):
        (tmp_path / Path(named).name).write_text("bill,william\n")
        block = block.replace(named, Path(named).name)
    (tmp_path / "aml.toml").write_text(block, "utf-8")
    assert load_settings(tmp_path / "aml.toml").model_fields_set

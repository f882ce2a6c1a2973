"""`aml init`, `aml run` and `aml sql`, as a newcomer meets them."""

import re
import shutil
import sqlite3
from contextlib import closing

import pytest

from platform_aml.settings import Settings, load_settings


@pytest.fixture(scope="module")
def home(aml, tmp_path_factory):
    # Quotes and brackets mean something to SQL and to globs.
    home = tmp_path_factory.mktemp("newcomer") / "o'brien [new]"
    aml("init", "--home", home)
    shutil.copytree(home / "examples", home / "inbox", dirs_exist_ok=True)
    aml("run", "--home", home)
    return home


def test_the_examples_give_a_match_and_an_ownership_claim(aml, home):
    query = "select kind, record_id from risk_vs_probability where decision = 'match' order by 1"
    assert aml("sql", query, "--home", home).stdout.split() == [
        "kind,record_id",
        "list_match,C-2",
        "ownership,C-3",
    ]


def test_the_commented_settings_are_the_defaults(home, tmp_path):
    lines = (home / "aml.toml").read_text("utf-8").splitlines()[1:]
    switched_on = [re.sub("^# ", "", line) for line in lines if not line.endswith("= ...")]
    (tmp_path / "aml.toml").write_text("\n".join(switched_on), "utf-8")
    assert load_settings(tmp_path / "aml.toml") == Settings()


def test_columns_are_described_in_the_warehouse(aml, home):
    query = "select comment from duckdb_columns() where table_name = 'risk_vs_probability'"
    assert "How bad it is if true" in aml("sql", query, "--home", home).stdout


def test_any_type_of_answer_is_printed(aml, home):
    query = "select interval 1 day as a, sum(2) as b, {'x': 1} as c, [1, 2] as d, 'z'::blob as e"
    assert aml("sql", query, "--home", home).stdout.splitlines()[1] == "1 day,2,{'x': 1},1; 2,z"


def test_workspace_files_are_private(home):
    written = [home, home / "warehouse.duckdb", *(home / "store").rglob("*"), *(home / "reports").rglob("*")]
    assert [path for path in written if path.stat().st_mode & 0o077] == []


@pytest.mark.parametrize(
    ("arguments", "exit_code", "said"),
    [
        (["init"], 2, "workspace already"),
        (["sql", "from nowhere"], 2, "nowhere"),
        (["sql", "drop view runs"], 2, "read-only"),
        (["sql", "from runs", "--as-of", "yesterday"], 2, "--as-of"),
        (["sql", "from runs", "--as-of", "2001-01-01"], 1, "No run is kept"),
        (["run", "--from", "2026-03-05", "--to", "2026-03-01"], 2, "is after"),
        (["accept-removals", "customers"], 2, "No removals"),
    ],
)
def test_a_mistake_is_named(aml, home, arguments, exit_code, said):
    assert said in aml(*arguments, "--home", home, exit_code=exit_code).stderr


def test_a_folder_that_is_no_workspace_is_not_made_one(aml, tmp_path):
    assert "aml init" in aml("run", "--home", tmp_path / "typo", exit_code=2).stderr
    assert not (tmp_path / "typo").exists()


def test_an_unknown_setting_names_the_nearest_known_one(aml, tmp_path):
    (tmp_path / "aml.toml").write_text("[slicing]\nmacth = 0.9\n")
    assert "'macth'; the nearest known one is 'match'" in aml("run", "--home", tmp_path, exit_code=2).stderr


def test_a_store_of_a_later_release_is_refused(aml, home, tmp_path):
    later = shutil.copytree(home, tmp_path / "later")
    with closing(sqlite3.connect(later / "store" / "manifest.sqlite")) as db:
        db.execute("pragma user_version = 99")
    assert "format version 99" in aml("run", "--home", later, exit_code=1).stderr


def test_bands_that_do_not_rise_are_refused(aml, tmp_path):
    (tmp_path / "aml.toml").write_text("bands.high = 80")
    assert "high (80) and critical (75) must rise" in aml("run", "--home", tmp_path, exit_code=2).stderr

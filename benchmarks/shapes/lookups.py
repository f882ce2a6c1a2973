"""Payments and lookups in the OFAC index: long texts, large batches, many files and many callers."""

import random
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import httpx
import polars as pl
from harness import Bench, Figure, Timing, ladder, seconds_of
from lookups import CONNECTIONS, as_yente, rate, serving, workspace_with_ofac

from payments import mt103, pacs008, purpose
from platform_aml import Screener

COMMONEST_WORDS = 100
PAYMENTS_IN_A_FILE = 10


class Inputs:
    """Nothing comes twice, so no cache helps."""

    def __init__(self, bench: Bench) -> None:
        self.rng = random.Random(1)
        self.names = pl.read_csv(bench.records(20_000, 5), infer_schema=False)["name"].drop_nulls().to_list()
        listed = pl.read_csv(bench.labelled_set("screening-ofac") / "list.csv", infer_schema=False)["name"]
        words = Counter(" ".join(listed).replace(",", " ").upper().split())
        self.common = [word for word, _ in words.most_common(COMMONEST_WORDS)]

    def common_words(self, characters: int) -> str:
        return " ".join(self.rng.choices(self.common, k=characters))[:characters]

    def payment(self, write: Callable[..., str] = mt103, text: str = "") -> str:
        return write("REF", *self.rng.sample(self.names, 2), text or purpose(self.rng), self.rng)

    def batch(self, count: int) -> str:
        return "$".join(self.payment() for _ in range(count))

    def one_document(self, transactions: int) -> str:
        parts = [self.payment(pacs008).partition("</GrpHdr>") for _ in range(transactions)]
        end = "</FIToFICstmrCdtTrf></Document>"
        return f"{parts[0][0]}</GrpHdr>{''.join(body.removesuffix(end) for _, _, body in parts)}{end}"


def measure(bench: Bench) -> Iterator[Figure]:
    inputs, home = Inputs(bench), workspace_with_ofac(bench, "lookup-shapes")
    yield from _from_python(inputs, home)
    document = partial(_command, bench, home, inputs.one_document)
    yield ladder("`aml payments`, by transactions in one document", (2_000, 20_000), document)
    files = partial(_run_with_files, bench, home, inputs)
    yield ladder(f"`aml run`, by new files of {PAYMENTS_IN_A_FILE} payments", (300, 3_000, 1), files)
    with serving(home) as port, httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=None) as client:
        yield from _over_http(inputs, client)
        singly = rate(port, "/api/payments", [inputs.payment() for _ in range(20_000)])
        yield Figure(f"payments a second, sent one by one on {CONNECTIONS} connections", singly)


def _from_python(inputs: Inputs, home: Path) -> Iterator[Figure]:
    with Screener(home) as screener:

        def timed(parties: list[dict]) -> float:
            return seconds_of(lambda: screener.lookup_all(parties))

        timed([{"name": "Warm Up"}])
        yield ladder(
            "Python, by parties",
            (200, 2_000, 20_000),
            lambda n: timed([{"name": x} for x in inputs.names[:n]]),
        )
        yield ladder(
            "Python, by letters in a name of the list's commonest words",
            (30, 100, 1_000),
            lambda size: timed([{"name": inputs.common_words(size)}]),
        )
        yield ladder(
            "Python, by such aliases of 100 letters",
            (2, 20, 200),
            lambda count: timed([{"aliases": [inputs.common_words(100) for _ in range(count)]}]),
        )


def _over_http(inputs: Inputs, client: httpx.Client) -> Iterator[Figure]:
    def post(path: str, **body: object) -> float:
        return seconds_of(lambda: client.post(path, **body).raise_for_status())

    def match(count: int) -> float:
        query = as_yente({"name": "Mohammed Ali", "type": "person", "birth_date": None})["queries"]["q"]
        return post("/match/default", json={"queries": dict.fromkeys(map(str, range(count)), query)})

    pay = partial(post, "/api/payments")
    (first,) = client.post("/api/payments", content=inputs.payment()).json()
    yield ladder("`/match`, by queries for one very common name", (1, 10, 100), match)
    yield ladder(
        "`/api/payments`, by messages", (1, 100, 1_000, 10_000), lambda n: pay(content=inputs.batch(n))
    )
    yield ladder(
        "the same, by letters of the list's commonest words as text",
        (140, 2_000, 20_000),
        lambda size: pay(content=inputs.payment(pacs008, inputs.common_words(size))),
    )
    yield ladder(
        "the same, by bytes that are no message",
        (10_000, 100_000, 1_000_000),
        lambda size: pay(content=inputs.rng.randbytes(size)),
    )
    status = f"/api/payments/{first['payment_id']}"
    yield ladder(
        "a payment's status, by requests",
        (1, 10),
        lambda count: seconds_of(lambda: [client.get(status).raise_for_status() for _ in range(count)]),
    )


def _command(bench: Bench, home: Path, write: Callable[[int], str], size: int) -> Timing:
    path = home / "messages.txt"
    path.write_text(write(size), "utf-8")
    return bench.aml("payments", path, "--list", home / "inbox/watchlists", "--out", home / "hits.parquet")


def _run_with_files(bench: Bench, home: Path, inputs: Inputs, count: int) -> Timing:
    folder = home / "inbox/payments"
    folder.mkdir(exist_ok=True)
    for number in range(count):
        (folder / f"{count}-{number}.rje").write_text(inputs.batch(PAYMENTS_IN_A_FILE), "utf-8")
    return bench.aml("run", "--home", home)

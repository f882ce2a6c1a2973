"""yente's API, so that its clients only change their address."""

from datetime import datetime
from typing import Annotated, Any

import fastapi
from fastapi import HTTPException, Request
from pydantic import BaseModel, Field

from platform_aml.errors import UsageError
from platform_aml.lookup.lists import Lists
from platform_aml.lookup.query import Answer, Query, in_utc
from platform_aml.screening.hits import Hit
from platform_aml.screening.model import LEVELS
from platform_aml.slicing import review_threshold
from platform_aml.web.api.entities import (
    PARENTS,
    TYPE_OF,
    entity_of,
    has_any_topic,
    query_of,
    used_properties,
)
from platform_aml.web.api.gate import AsciiJson, api_router, screener_of
from platform_aml.web.api.lookups import MOST_QUERIES, ask

# yente's default threshold. Our review threshold is mapped onto it.
THRESHOLD = 0.7
MOST_RESULTS = 500
_CONFIG_PREFIX = "nm_"
# Each of these stands for all lists.
COLLECTIONS = ("default", "all", "sanctions")
# All of these run our one matcher.
ALGORITHMS = (
    *("platform-aml", "best", "logic-v2", "logic-v1", "name-based", "name-qualified", "ofac"),
    *("regression-v1", "regression-v2", "er-unstable"),
)
# OpenSanctions' names for the lists that we read from their publishers.
THEIR_NAMES = {
    "us_ofac_sdn": "ofac-sdn",
    "us_ofac_cons": "ofac-cons",
    "us_trade_csl": "us-csl",
    "un_sc_sanctions": "un",
    "eu_fsf": "eu",
    "gb_hmt_sanctions": "uk-ofsi",
    "gb_fcdo_sanctions": "uk",
}
FEATURES = {
    f"{name}_match": {"description": f"Bits of evidence from the {name}", "coefficient": 1.0, "url": ""}
    for name in LEVELS
}

router = api_router("yente")


class Example(BaseModel):
    id: str | int | None = None
    schema_name: str = Field(alias="schema")
    properties: dict[str, Any]


class Batch(BaseModel):
    """`weights` and `config` are accepted and have no effect."""

    queries: dict[str, Example]
    config: dict[str, Any] | None = None


class Options(BaseModel):
    threshold: float = THRESHOLD
    cutoff: float = THRESHOLD
    limit: int | None = Field(None, ge=0, le=MOST_RESULTS)
    algorithm: str = ALGORITHMS[0]
    include_dataset: list[str] = []
    exclude_dataset: list[str] = []
    exclude_schema: list[str] = []
    topics: list[str] = []
    exclude_entity_ids: list[str] = Field([], max_length=50)
    changed_since: datetime | None = None


@router.post("/match/{dataset}")
async def match(
    dataset: str, batch: Batch, options: Annotated[Options, fastapi.Query()], request: Request
) -> AsciiJson:
    """Screen up to 100 FollowTheMoney entities. Results are cut only at an explicit `limit`."""
    left_out = _lists_left_out(dataset, options, screener_of(request).lists.required())
    _check(batch, options)
    given = {key: _parsed(key, example) for key, example in batch.queries.items()}
    answers, lists = await ask(request, [query for _, query in given.values()], "yente")
    responses = {}
    for (key, (echo, query)), answer in zip(given.items(), answers, strict=True):
        if answer.outcome == "not screened" and not query.identifiers:
            raise HTTPException(400, f"The query {key!r} has no usable name and no identifier.")
        responses[key] = {"query": echo, **_response(answer, lists, left_out, options)}
    longest = max(len(response["results"]) for response in responses.values())
    limit = max(longest, 5) if options.limit is None else options.limit
    body = {"limit": limit, "responses": responses, "matcher": FEATURES}
    return AsciiJson(body, headers={"x-batch-size": str(len(responses))})


@router.get("/entities/{entity_id:path}")
async def entity(entity_id: str, request: Request) -> dict[str, Any]:
    """One list entry."""
    lists = screener_of(request).lists.required()
    if entry := lists.entry(entity_id):
        return entity_of(entry, lists.in_force[entry["list"]])
    raise HTTPException(404, "There is no entity with this id.")


@router.get("/catalog")
@router.get("/manifest", include_in_schema=False)
async def catalog(request: Request) -> dict[str, Any]:
    """The lists in force, and the collections that stand for all of them."""
    lists = screener_of(request).lists.current()
    datasets = []
    if lists:
        datasets += [_dataset(name, lists.index_version, list(lists.versions)) for name in COLLECTIONS]
        datasets += [_dataset(name, version, []) for name, version in lists.versions.items()]
    current = [dataset["name"] for dataset in datasets]
    return {"datasets": datasets, "current": current, "outdated": [], "index_stale": False}


@router.get("/algorithms")
async def algorithms() -> dict[str, Any]:
    """The names that `algorithm` may have. All run the same matcher."""
    described = {"description": "The matcher of platform-aml.", "features": FEATURES}
    named = [{"name": name, **described} for name in ALGORITHMS if name != "best"]
    return {"algorithms": named, "default": ALGORITHMS[0], "best": ALGORITHMS[0]}


def score(hit: Hit, lists: Lists) -> float:
    """Just over `THRESHOLD` at the probability from which the hit is raised, and 1 at certainty."""
    slicing = lists.index.settings.slicing
    raised_from = min(review_threshold(hit.risk, slicing), slicing.match)
    beyond = max(hit.probability - raised_from, 0) / (1 - raised_from)
    return round(max(THRESHOLD + (1 - THRESHOLD) * beyond, THRESHOLD + 0.001), 4)


def _check(batch: Batch, options: Options) -> None:
    if options.algorithm not in ALGORITHMS:
        raise HTTPException(400, "This algorithm is unknown. See /algorithms.")
    if not all(key.startswith(_CONFIG_PREFIX) for key in batch.config or ()):
        raise HTTPException(400, f"A key of `config` is unknown. yente's start with {_CONFIG_PREFIX}.")
    if not 0 < len(batch.queries) <= MOST_QUERIES:
        raise HTTPException(400, f"A request holds 1 to {MOST_QUERIES} queries.")


def _lists_left_out(dataset: str, options: Options, lists: Lists) -> set[str]:
    """Not those to search, so that a list which comes in force during the request is searched too."""
    scope = _scope(dataset, lists)
    if options.include_dataset:
        scope &= set().union(*(_scope(name, lists) for name in options.include_dataset))
    excluded = {THEIR_NAMES.get(name, name) for name in options.exclude_dataset}
    return (lists.in_force.keys() - scope) | excluded


def _scope(dataset: str, lists: Lists) -> set[str]:
    if dataset in COLLECTIONS:
        return set(lists.in_force)
    if found := lists.in_force.keys() & {dataset, THEIR_NAMES.get(dataset, dataset)}:
        return found
    raise HTTPException(404, f"No dataset {dataset[:100]!r} is loaded. See /catalog.")


def _parsed(key: str, example: Example) -> tuple[dict[str, Any], Query]:
    if example.schema_name not in TYPE_OF:
        raise HTTPException(400, f"The query {key!r} needs one of the schemata {', '.join(TYPE_OF)}.")
    properties = used_properties(example.properties)
    own_id = None if example.id is None else str(example.id)
    try:
        query = query_of(own_id, example.schema_name, properties)
    except UsageError as error:
        raise HTTPException(400, f"The query {key!r} can't be used. {error}") from error
    return {"id": own_id, "schema": example.schema_name, "properties": properties}, query


def _response(answer: Answer, lists: Lists, left_out: set[str], options: Options) -> dict[str, Any]:
    results = []
    for hit in answer.hits:
        entry, scored = lists.entry(hit.entry_id), score(hit, lists)
        assert entry
        version = lists.in_force[hit.list]
        found = entity_of(entry, version)
        if not (
            hit.list in left_out
            or scored <= min(options.cutoff, options.threshold)
            or hit.entry_id in options.exclude_entity_ids
            or {found["schema"], *PARENTS[found["schema"]]}.intersection(options.exclude_schema)
            or (options.topics and not has_any_topic(entry, options.topics))
            or (options.changed_since and version["in_force_from"] < in_utc(options.changed_since))
        ):
            results.append(found | {"score": scored, "match": scored >= options.threshold} | _explained(hit))
    results.sort(key=lambda result: -result["score"])
    return {
        "status": 200,
        "total": {"value": sum(result["match"] for result in results), "relation": "eq"},
        "results": results[: options.limit],
        "lookup_id": answer.lookup_id,
        "notes": answer.notes,
    }


def _explained(hit: Hit) -> dict[str, Any]:
    features = {f"{found['feature']}_match": found for found in hit.evidence["features"]}
    return {
        "explanations": {
            name: {"score": one["weight"], "detail": one["level"]} for name, one in features.items()
        },
        "features": {name: one["weight"] for name, one in features.items()},
        **{field: getattr(hit, field) for field in ("probability", "risk", "decision", "reason")},
    }


def _dataset(name: str, version: str, children: list[str]) -> dict[str, Any]:
    return {
        "name": name,
        "title": name,
        "summary": "All lists in force." if children else "A list in force.",
        "url": None,
        "version": version,
        "load": True,
        "entities_url": None,
        "index_version": version,
        "index_current": True,
        "children": children,
    }

"""Running the index, and asking after it."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import Field

from pomona.api import Degraded, Surfaces, UnavailableError, from_unix_time
from pomona.api.scope import Limits
from pomona.index.changes import compare
from pomona.index.embedding import embedded_share
from pomona.index.indexer import PAUSED
from pomona.index.surface import View
from pomona.index.sync import indexed_at_key
from pomona.system.faults import blaming
from pomona.tools.context import Caller, HostContext

# Claude Desktop gives up on a call after about a minute.
DEFAULT_WAIT_SECONDS = 20
MAX_WAIT_SECONDS = 45
PROGRESS_SECONDS = 0.2


def index(
    ctx: HostContext,
    action: Literal["start", "cancel", "rebuild", "purge"] = "start",
    surfaces: Surfaces | None = None,
    wait_seconds: Annotated[float, Field(ge=0, description=f"At most {MAX_WAIT_SECONDS}.")] = DEFAULT_WAIT_SECONDS,
) -> dict[str, object]:
    """Bring the search index up to date and wait a while; if `state` is still "running", call again. Searches do
    this by themselves. rebuild starts from nothing; purge deletes the index. No app's data is changed."""
    call, indexer = ctx.state, ctx.state.indexer
    deadline = time.monotonic() + min(wait_seconds, MAX_WAIT_SECONDS)
    if action == "cancel":
        was_running = indexer.running
        indexer.cancel(DEFAULT_WAIT_SECONDS)
        return _job_report(call, ()) if was_running else {"state": "idle"}
    views, _ = call.views(surfaces or ()) if action != "purge" or surfaces else ([], True)
    if action != "start":
        ctx.unindex({name.strip().lower() for name in surfaces or ctx.surfaces})
        if action == "purge":
            return {"state": "purged" if indexer.wait(deadline - time.monotonic(), ()) else "running"}
    if not views:
        return {"state": "failed"}
    indexer.embedder.retry()
    indexer.pace.hurry()
    indexer.request(views, insist=True)
    reported = 0.0
    while not indexer.wait(min(PROGRESS_SECONDS, deadline - time.monotonic()), views) and time.monotonic() < deadline:
        indexer.pace.hurry()
        percent, message = _progress(call, views)
        if percent > reported:  # the protocol wants progress to rise
            ctx.progress(reported := percent, 100, message)
    report = _job_report(call, views)
    if report["state"] == "done":
        ctx.progress(100, 100, "Done")
    return report


def check_changes(ctx: HostContext, surfaces: Surfaces | None = None) -> dict[str, object]:
    """How many items were added, changed or removed since they were indexed. Starts nothing."""
    call = ctx.state
    views, _ = call.views(surfaces or ())
    counts = {view.app: changes for view in views if (changes := _changes(call, view))}
    return {"changed": any(any(each.values()) for each in counts.values()), "surfaces": counts}


def index_health(ctx: HostContext) -> dict[str, object]:
    """How complete the search index is for each app and when it was last updated, and the state of its job and model.
    Starts nothing."""
    call, indexer = ctx.state, ctx.state.indexer
    views, all_readable = call.views()
    surfaces = {view.app: _health(call, view) for view in views}
    _report_failures(call, views)
    whole = all_readable and not call.failures and not any(map(indexer.omissions, views))
    job, embedder = indexer.job, indexer.embedder
    embedded = not embedder.enabled or all(each["embedded"] == each["chunks"] for each in surfaces.values())
    if not embedded and indexer.pace.paused:
        call.degrade(Degraded("semantic-search", "Some text is not embedded yet.", PAUSED))
    return {
        "complete": whole and embedded and all(each["up_to_date"] for each in surfaces.values()),
        "surfaces": surfaces,
        "job": job and {"id": job.id, "state": job.state},
        "model": {"name": embedder.name, "state": embedder.state},
        "vector_store": indexer.storage.description,
        "folder": indexer.storage.folder,
        "bytes_on_disk": indexer.storage.bytes_on_disk(),
    }


def _health(call: Caller, view: View) -> dict[str, Any]:
    storage, last_indexed = call.indexer.storage, None
    # To a client with limits of its own, the time would tell when something hidden from it arrived.
    if storage.exists and view.narrowing == Limits():
        with storage.use() as parts:
            last_indexed = from_unix_time(parts.catalogue.meta(indexed_at_key(view.name)))
    changes = None if call.indexer.delay(view.name) else _changes(call, view)
    up_to_date = changes is not None and not any(changes.values())
    return {**_census(call, view), "up_to_date": up_to_date, "last_indexed": last_indexed}


def _changes(call: Caller, view: View) -> dict[str, int] | None:
    """None if the store cannot be listed, which `degraded` then says."""
    indexer = call.indexer
    if indexer.is_current(view):
        return {"added": 0, "changed": 0, "removed": 0}
    indexed: dict[str, str] = {}
    if indexer.storage.exists:
        with indexer.storage.use() as parts:
            in_containers = replace(
                view.scope.visible, exclude_people=frozenset(), exclude_categories=frozenset()
            )  # as entries are judged
            indexed = parts.catalogue.revisions(parts.catalogue.facets.selecting(view.name, in_containers))
    try:
        listed, ceiling = view.surface.entries(), view.surface.scope(view.ceiling)[1]
        with blaming(view.app):
            entries = [entry for entry in listed if view.scope.allows(entry.containers)]
            changes = compare(entries, indexed, ceiling.visible, [view.scope.visible])
    except UnavailableError as error:
        call.degrade(error.degraded(view.app))
        return None
    return {"added": len(changes.added), "changed": len(changes.changed), "removed": len(changes.removed)}


def _census(call: Caller, view: View) -> dict[str, int]:
    indexer = call.indexer
    if not indexer.storage.exists:
        return {"items": 0, "incomplete_items": 0, "chunks": 0, "embedded": 0}
    with indexer.storage.use() as parts:
        counts = parts.catalogue.census(parts.catalogue.facets.selecting(view.name, view.scope.visible))
        return counts if embedded_share(parts, indexer.embedder.space, [view.name])[0] else counts | {"embedded": 0}


def _progress(call: Caller, views: Sequence[View]) -> tuple[float, str]:
    """Reading takes about a tenth of the time, and embedding the rest."""
    indexer = call.indexer
    reading_share = 10 if indexer.embedder.enabled else 100
    passes = [indexer.progress(view.name) for view in views]
    if total := sum(total for _, total in passes):
        return round(reading_share * sum(done for done, _ in passes) / total, 1), "Reading"
    with indexer.storage.use() as parts:
        embedded, chunks = embedded_share(parts, indexer.embedder.space)
    percent = round(reading_share + (99 - reading_share) * embedded / chunks, 1) if chunks else 0
    return percent, "Loading the model" if indexer.embedder.state == "loading" else "Embedding"


def _job_report(call: Caller, views: Sequence[View]) -> dict[str, object]:
    indexer = call.indexer
    job = indexer.job
    if indexer.is_working_on(views or None) and job:
        for delay in filter(None, (indexer.delay(view.name) for view in views)):
            call.degrade(delay)
        percent, phase = _progress(call, views)
        return {"state": "running", "job": job.id, "percent": percent, "phase": phase}
    _report_failures(call, views)
    state = "done" if job is None or job.state == "running" else job.state
    if state == "done" and any(view.name in indexer.failures for view in views):
        state = "failed"
    return {"state": state, "job": job and job.id, "surfaces": {view.app: _census(call, view) for view in views}}


def _report_failures(call: Caller, views: Sequence[View]) -> None:
    indexer = call.indexer
    of_surfaces = [indexer.failures.get(view.name) or indexer.delay(view.name) for view in views]
    of_surfaces += [omission for view in views for omission in indexer.omissions(view)]
    for failure in filter(None, [*of_surfaces, indexer.job.failure if indexer.job else None, indexer.embedder.failure]):
        call.degrade(failure)

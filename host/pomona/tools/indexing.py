"""Running the index, and asking after it."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field

from pomona.api import Surfaces
from pomona.core.call import Call
from pomona.core.call_context import CallContext
from pomona.index.changes import compare
from pomona.index.embedding import embedded_share
from pomona.index.surface import View

# Claude Desktop gives up on a call after about a minute.
DEFAULT_WAIT_SECONDS = 20
MAX_WAIT_SECONDS = 45
PROGRESS_SECONDS = 0.2


def index(
    ctx: CallContext,
    action: Literal["start", "cancel", "rebuild", "purge"] = "start",
    surfaces: Surfaces | None = None,
    wait_seconds: Annotated[float, Field(ge=0, description=f"At most {MAX_WAIT_SECONDS}.")] = DEFAULT_WAIT_SECONDS,
) -> dict[str, object]:
    """Bring the search index up to date and wait a while; if `state` is still "running", call again. Searches do
    this by themselves. rebuild starts from nothing; purge deletes the index. No app's data is changed."""
    call, indexer = ctx.state, ctx.state.host.indexer
    deadline = time.monotonic() + min(wait_seconds, MAX_WAIT_SECONDS)
    if action == "cancel":
        was_running = indexer.running
        indexer.cancel(DEFAULT_WAIT_SECONDS)
        return _job_report(call, ()) if was_running else {"state": "idle"}
    views, _ = call.views(surfaces or ()) if action != "purge" or surfaces else ([], True)
    if action != "start":
        chosen = {name.strip().lower() for name in surfaces or call.searchable}
        if chosen >= set(call.host.configured_surfaces()):
            indexer.purge()
        else:
            indexer.drop([name for app in chosen for name in call.host.index_names(app)])
        if action == "purge":
            return {"state": "purged" if indexer.wait(deadline - time.monotonic()) else "running"}
    if not views:
        return {"state": "failed"}
    indexer.embedder.retry()
    indexer.request(views, insist=True)
    reported = 0.0
    while not indexer.wait(min(PROGRESS_SECONDS, deadline - time.monotonic())) and time.monotonic() < deadline:
        percent, message = _progress(call, views)
        if percent > reported:  # the protocol wants progress to rise
            ctx.progress(reported := percent, 100, message)
    report = _job_report(call, views)
    if report["state"] == "done":
        ctx.progress(100, 100, "Done")
    return report


def check_changes(ctx: CallContext, surfaces: Surfaces | None = None) -> dict[str, object]:
    """How many items were added, changed or removed since they were indexed. Starts nothing."""
    call = ctx.state
    views, _ = call.views(surfaces or ())
    counts = {view.name: _changes(call, view) for view in views}
    return {"changed": any(any(each.values()) for each in counts.values()), "surfaces": counts}


def index_health(ctx: CallContext) -> dict[str, object]:
    """How complete the search index is for each app, and the state of its job and model. Starts nothing."""
    call, indexer = ctx.state, ctx.state.host.indexer
    views, _ = call.views()
    surfaces = {
        view.name: {**_census(call, view), "up_to_date": not any(_changes(call, view).values())} for view in views
    }
    _report_failures(call, views)
    job, embedder = indexer.job, indexer.embedder
    embedded = not embedder.enabled or all(each["embedded"] == each["chunks"] for each in surfaces.values())
    return {
        "complete": bool(views) and embedded and all(each["up_to_date"] for each in surfaces.values()),
        "surfaces": surfaces,
        "job": job and {"id": job.id, "state": job.state},
        "model": {"name": embedder.name, "state": embedder.state},
        "vector_store": indexer.storage.description,
        "folder": indexer.storage.folder,
        "bytes_on_disk": indexer.storage.bytes_on_disk(),
    }


def _changes(call: Call, view: View) -> dict[str, int]:
    indexer = call.host.indexer
    if indexer.is_current(view):
        return {"added": 0, "changed": 0, "removed": 0}
    indexed: dict[str, str] = {}
    if indexer.storage.exists:
        with indexer.storage.use() as parts:
            in_containers = replace(view.scope.visible, exclude_people=frozenset())  # as entries are judged
            indexed = parts.catalogue.revisions(parts.catalogue.facets.selecting(view.name, in_containers))
    entries = [entry for entry in view.surface.entries() if view.scope.allows(entry.containers)]
    changes = compare(entries, indexed, view.surface.scope(view.ceiling)[1].visible, [view.scope.visible])
    return {"added": len(changes.added), "changed": len(changes.changed), "removed": len(changes.removed)}


def _census(call: Call, view: View) -> dict[str, int]:
    indexer = call.host.indexer
    if not indexer.storage.exists:
        return {"items": 0, "incomplete_items": 0, "chunks": 0, "embedded": 0}
    with indexer.storage.use() as parts:
        counts = parts.catalogue.census(parts.catalogue.facets.selecting(view.name, view.scope.visible))
        return counts if embedded_share(parts, indexer.embedder.name, [view.name])[0] else counts | {"embedded": 0}


def _progress(call: Call, views: Sequence[View]) -> tuple[float, str]:
    """Reading takes about a tenth of the time, and embedding the rest."""
    indexer = call.host.indexer
    reading_share = 10 if indexer.embedder.enabled else 100
    passes = [indexer.progress(view.name) for view in views]
    if total := sum(total for _, total in passes):
        return round(reading_share * sum(done for done, _ in passes) / total, 1), "Reading"
    with indexer.storage.use() as parts:
        embedded, chunks = embedded_share(parts, indexer.embedder.name)
    percent = round(reading_share + (99 - reading_share) * embedded / chunks, 1) if chunks else 0
    return percent, "Loading the model" if indexer.embedder.state == "loading" else "Embedding"


def _job_report(call: Call, views: Sequence[View]) -> dict[str, object]:
    indexer = call.host.indexer
    job = indexer.job
    if indexer.running and job:
        percent, phase = _progress(call, views)
        return {"state": "running", "job": job.id, "percent": percent, "phase": phase}
    _report_failures(call, views)
    state = "done" if job is None else job.state
    if state == "done" and any(view.name in indexer.failures for view in views):
        state = "failed"
    return {"state": state, "job": job and job.id, "surfaces": {view.name: _census(call, view) for view in views}}


def _report_failures(call: Call, views: Sequence[View]) -> None:
    indexer = call.host.indexer
    of_surfaces = [indexer.failures.get(view.name) for view in views]
    for failure in filter(None, [*of_surfaces, indexer.job.failure if indexer.job else None, indexer.embedder.failure]):
        call.degrade(failure)

"""The checks behind `apple_files_diagnostics`."""

from __future__ import annotations

import os

from pomona.api import DiskFolder, Finding
from pomona_files.lookup import selected_files
from pomona_files.showing import TO_DOWNLOAD, count_evicted
from pomona_files.source import FilesContext


def roots(ctx: FilesContext) -> Finding:
    """Whether every root can be read, and how much of them this client sees."""
    folders = ctx.scope.containers
    names = [each.name for each in ctx.source.tree.roots() if each.id in folders]
    facts = {"roots": names, "folders": len(folders), "files": len(selected_files(ctx, ctx.scope.visible))}
    locked = sum(isinstance(each, DiskFolder) and not os.access(each.location, os.R_OK) for each in folders.values())
    facts |= {"folders_that_cannot_be_read": locked} if locked else {}
    if gaps := ctx.source.gaps():
        return Finding(" ".join(each.message for each in gaps), ok=False, hint=gaps[0].hint, facts=facts)
    return Finding("Listed every root, without hidden files, keys, ignored files and dependencies.", facts=facts)


def evicted(ctx: FilesContext) -> Finding:
    files, folders = count_evicted(ctx, ctx.scope.visible)
    if not files and not folders:
        return Finding("Every file is on this Mac.")
    detail = "What is only in the cloud is not downloaded. Such a file is found by its name."
    return Finding(detail, hint=TO_DOWNLOAD, facts={"files": files, "folders": folders})


PROBES = (roots, evicted)

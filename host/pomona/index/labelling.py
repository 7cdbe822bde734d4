"""Letting any plugin give categories to a source's documents."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple
from zlib import crc32

from pomona.api import Category, Degraded, Document, Labeller, Selection, UnavailableError
from pomona.index.filters import UNSORTED
from pomona.system.faults import REPORT_IT, blaming
from pomona.system.hooks import Hooks
from pomona.system.watch import Watch

DOCUMENTS_AT_A_TIME = 100
ANSWER_SECONDS = 5


class Installed(NamedTuple):
    plugin: str
    target: str
    """The plugin's entry point, for a child process."""
    labeller: Labeller
    watch: Watch


def admits(selection: Selection, document: Document) -> bool:
    """A document that a labeller failed on may be of any category."""
    doubtful = selection.exclude_categories and UNSORTED in document.labels
    return not doubtful and selection.allows(document.containers, document.handles, document.category)


@dataclass
class Labelling:
    """One app's labellers, in the order of their plugins' names. Each sees the last one's answers."""

    app: str
    labellers: Sequence[Installed] = ()
    _blamed: str = ""

    def __bool__(self) -> bool:
        return bool(self.labellers)

    @classmethod
    def reopened(cls, app: str, targets: Mapping[str, str]) -> Labelling:
        """The same in a child process. If a plugin does not load there, this raises, and the host reads by itself."""
        hooks, found = Hooks(), []
        for name, target in targets.items():
            hooks.register(name, target)
            own = hooks.ask(name, "pomona_labellers")
            found += [Installed(name, target, each, Watch(name)) for each in own if app in each.surfaces]
        return cls(app, found)

    @property
    def targets(self) -> dict[str, str]:
        return {each.plugin: each.target for each in self.labellers}

    @cached_property
    def version(self) -> int:
        """0 without any labeller."""
        return crc32("".join(f"{each.plugin} {each.labeller.version} " for each in self.labellers).encode())

    @property
    def failure(self) -> Degraded:
        """Without the error's own words, which can be about an item that a client may not see."""
        plugin = self._blamed or " or ".join(self.targets)
        reason = f"The {plugin} plugin failed to give some {self.app} items a category."
        return Degraded(plugin, f"{reason} Where a category is excluded, they are hidden.", REPORT_IT)

    def apply(self, documents: Sequence[Document]) -> list[Document]:
        labelled: list[Document] = []
        for start in range(0, len(documents), DOCUMENTS_AT_A_TIME):
            batch = documents[start : start + DOCUMENTS_AT_A_TIME]
            for each in self.labellers:
                try:
                    batch = each.watch.call("its labeller", partial(self._ask, each, batch), ANSWER_SECONDS)
                except UnavailableError:
                    self._blamed = each.plugin
                    batch = [replace(document, labels=frozenset({*document.labels, UNSORTED})) for document in batch]
            labelled += batch
        return labelled

    def _ask(self, each: Installed, batch: Sequence[Document]) -> list[Document]:
        with blaming(each.plugin):
            given = each.labeller.label(self.app, tuple(batch))
            return [replace(one, category=Category(given[one.id])) if given.get(one.id) else one for one in batch]

"""An app that keeps one store for each account or profile."""

from __future__ import annotations

import threading
from collections.abc import Callable, Collection, Hashable, Mapping
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from pomona.api.errors import StoreState, UnavailableError
from pomona.api.store import Store

T = TypeVar("T")


class Survey(NamedTuple, Generic[T]):
    """What came of asking every store: answers and failures, by the stores' keys."""

    answers: dict[str, T]
    failures: dict[str, UnavailableError]

    def require(self, absent: UnavailableError, useful: Callable[[T], object] = lambda _: True) -> None:
        """Unless some answer is `useful`, raise the first failure, or else `absent`.

        Apps keep stores with next to nothing in them, which must not pass for an app that is empty.
        """
        if not any(map(useful, self.answers.values())):
            raise next(iter(self.failures.values()), absent)


class StoreSet:
    """Stores that come and go. One that cannot be read costs only itself: report it through `Source.gaps`.

    A store in one of the `fatal` states raises instead, for an app whose stores make sense only together.
    """

    def __init__(self, open_store: Callable[[Path], Store], *, fatal: Collection[StoreState] = ()) -> None:
        self._open_store = open_store
        self._fatal = fatal
        self._lock = threading.Lock()
        self._stores: dict[Path, Store] = {}

    def survey(self, paths: Mapping[str, Path], ask: Callable[[str, Store], T]) -> Survey[T]:
        """`ask(key, store)` for each of `paths`, which are all that there may be now. An absent file is no failure."""
        with self._lock:
            for gone in self._stores.keys() - paths.values():
                self._stores.pop(gone).close()
            stores = self._stores = {path: self._stores.get(path) or self._open_store(path) for path in paths.values()}
        survey: Survey[T] = Survey({}, {})
        for key, path in paths.items():
            try:
                survey.answers[key] = ask(key, stores[path])
            except UnavailableError as error:
                if error.state in self._fatal:
                    raise
                if error.state is not StoreState.ABSENT:
                    survey.failures[key] = error
        return survey

    def contents(self, paths: Mapping[str, Path], read: Callable[[str, Store], T]) -> Survey[T]:
        """Like `survey`, but a store is read again only once it has changed. Always pass the same reading."""
        return self.survey(paths, lambda key, store: store.cached((StoreSet, key), lambda: read(key, store)))

    def opened(self, paths: Mapping[str, Path]) -> Survey[Store]:
        """The stores that open, and why the others do not."""
        survey = self.survey(paths, lambda _, store: (store, store.stamp()))
        return Survey({key: store for key, (store, _) in survey.answers.items()}, survey.failures)

    def stamps(self, paths: Mapping[str, Path]) -> Hashable:
        """A value that changes when any store does, or becomes readable or unreadable."""
        survey = self.survey(paths, lambda _, store: store.stamp())
        return tuple(survey.answers.items()), tuple(survey.failures)

    def readable(self, paths: Mapping[str, Path]) -> list[Store]:
        """The stores that open, for `Source.stores`."""
        return list(self.opened(paths).answers.values())

"""What a client may see. Every read, live or indexed, is bounded by a `Selection` made here."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

from pomona.api.categories import Category, Sorter
from pomona.api.errors import ToolError, UnknownNameError, quoted
from pomona.api.excluded import ExcludedPeople, Exclusion, Recall, Someone, digest, is_near, resolve
from pomona.api.phones import handle_forms
from pomona.api.renames import Whereabouts, successors
from pomona.api.text import fold, narrow_fold

_Form = Callable[[str], str]
_Key = TypeVar("_Key")
_Row = TypeVar("_Row")


@dataclass(frozen=True)
class Account:
    """What a container belongs to, such as iCloud, a mail account or a browser's profile."""

    id: str
    name: str
    aliases: tuple[str, ...] = ()
    """Other things that people call it, such as its addresses."""
    named: bool = True
    """False if the user's own name for it could not be read. An exclusion that matches nothing may then mean it."""


@dataclass(frozen=True, kw_only=True)
class Container:
    """Where items live: a folder, mailbox, chat, calendar or list. Subclass it to carry more."""

    id: str
    """Unique within the source, and kept through a rename if the app allows."""
    name: str
    path: str = ""
    """The name with those of the enclosing containers, where they nest."""
    account: Account | None = None
    parent: str | None = None
    aliases: tuple[str, ...] = ()
    """Other things that people call it, such as its role or its ref."""
    hidden: bool = False
    """Left out unless asked for, as Junk is."""
    people: tuple[str, ...] = ()
    """Handles that all of its items involve, such as a chat's members. Excluding one of them hides the container."""
    trace: str | None = None
    """Set it if a rename changes `id`: to what may outlast one, such as a row number, or else to an empty text."""

    @property
    def label(self) -> str:
        return self.path or self.name

    def shown_as(self, names: Mapping[str, str]) -> str:
        """Its label on a hit, given the names of its `people`. Override it where the label is made of handles."""
        return self.label


def lineage(key: _Key, rows: Mapping[_Key, _Row], parent_of: Callable[[_Row], _Key | None]) -> list[_Key]:
    """The key of a folder among `rows`, then those of the folders around it. A cycle in a damaged store ends it."""
    found: list[_Key] = []
    current: _Key | None = key
    while current is not None and current in rows and current not in found:
        found.append(current)
        current = parent_of(rows[current])
    return found


@dataclass(frozen=True)
class Limits:
    """One party's bounds on a surface: the config file's, or a client's. An empty allow-list allows all."""

    accounts: tuple[str, ...] = ()
    folders: tuple[str, ...] = ()
    exclude_accounts: tuple[str, ...] = ()
    exclude_folders: tuple[str, ...] = ()
    exclude_people: frozenset[str] = frozenset()
    partners: tuple[Someone, ...] = ()
    """Entries of `exclude_folders`, read as people."""
    recall: Recall | None = None
    exclude_categories: frozenset[Category] = frozenset()


@dataclass(frozen=True)
class Selection:
    """The items that are in one of `include`, in none of `exclude` or `exclude_categories`, and involve none of
    `exclude_people`."""

    include: frozenset[str] | None = None
    """Container ids. None selects every item, even one that is in no container."""
    exclude: frozenset[str] = frozenset()
    exclude_people: frozenset[str] = frozenset()
    """Test a handle with `in` or `isdisjoint`, which also know the excluded domains."""
    exclude_categories: frozenset[Category] = frozenset()
    sorter: Sorter | None = field(default=None, compare=False, repr=False)
    """Tells the categories. A call's selections have one if the source `categorises`."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "exclude_people", ExcludedPeople(self.exclude_people))

    @property
    def exclude_domains(self) -> tuple[str, ...]:
        """For SQL: addresses at these domains, or below them, are excluded too."""
        return ExcludedPeople(self.exclude_people).domains

    def only(self, categories: Collection[Category] | None) -> Selection:
        """For a source that `categorises`: narrowed to a call's `category`, if it has one."""
        others = frozenset(Category).difference(categories) if categories else frozenset()
        return replace(self, exclude_categories=self.exclude_categories | others)

    def allows(
        self, containers: Collection[str], handles: Iterable[str] = (), category: Category | None = None
    ) -> bool:
        return (
            category not in self.exclude_categories
            and (self.include is None or not self.include.isdisjoint(containers))
            and self.exclude.isdisjoint(containers)
            and (not self.exclude_people or self.exclude_people.isdisjoint(handles))
        )


class Scope:
    """A source's containers as one client sees them: within all of `limits`.

    With `partial`, the source has more containers that it cannot read now, and nothing outside these is visible.
    """

    def __init__(
        self,
        containers: Iterable[Container],
        limits: Iterable[Limits] = (),
        *,
        noun: str = "folder",
        nested: bool = True,
        partial: bool = False,
        source: str = "",
    ) -> None:
        self._all = {container.id: container for container in containers}
        self._noun = noun
        self._nested = nested
        self.unmatched: list[str] = []
        """Names in the limits that match nothing, which is probably a slip."""
        self.exclusions: list[Exclusion] = []
        """What each excluded name hides. Never show one to a client."""
        self.doubtful: frozenset[str] = frozenset()
        """Containers that are hidden because an exclusion may mean them: their account's name could not be read."""
        include = frozenset(self._all) if partial and self._all else None
        people: frozenset[str] = frozenset()
        categories: frozenset[Category] = frozenset()
        for limit in limits:
            categories |= limit.exclude_categories
            for allowed in (self._in_accounts(limit.accounts), self._in_folders(limit.folders)):
                if allowed is not None:
                    include = allowed if include is None else include & allowed
            for each in self._resolve(limit):
                self._note(each, limit.recall, source)
            self.doubtful |= self._possibly_excluded(limit)
            people |= handle_forms(limit.exclude_people)
        exclude = self.within(frozenset().union(*(each.ids for each in self.exclusions)))
        self.doubtful -= exclude
        self.visible = Selection(include, exclude | self.doubtful, people, categories)
        """All that the client may see, hidden containers included."""
        self.containers = {key: value for key, value in self._all.items() if self.visible.allows([key], value.people)}
        """The visible containers by id. Never show another."""

    @cached_property
    def accounts(self) -> list[Account]:
        return list(dict.fromkeys(container.account for container in self.containers.values() if container.account))

    def allows(self, containers: Collection[str], handles: Iterable[str] = ()) -> bool:
        """Whether the client may see an item that is in `containers` and involves `handles`, its category apart."""
        return self.visible.allows(containers, handles)

    def with_sorter(self, sorter: Sorter) -> Scope:
        """For the host: the same scope for one call, whose selections carry its sorter."""
        bound = copy(self)
        bound.visible, bound._hidden = replace(self.visible, sorter=sorter), self._hidden
        return bound

    def select(
        self, account: str | None = None, folder: str | None = None, *, include_hidden: bool = False
    ) -> Selection:
        """The visible items that a call's `account` and `folder` arguments ask for. Unknown names are errors."""
        include = self.visible.include
        candidates: Collection[Container] = self.containers.values()
        if account:
            chosen = self.account(account)
            candidates = [container for container in candidates if container.account == chosen]
            include = frozenset(container.id for container in candidates)
        hidden = frozenset() if include_hidden else self._hidden
        if folder:
            named = {container.id for container in self.find(folder, candidates)}
            include = self._with_descendants(named).intersection(self.containers) if self._nested else frozenset(named)
            hidden -= named
        return replace(self.visible, include=include, exclude=self.visible.exclude | hidden)

    def account(self, name: str) -> Account:
        """The one visible account with that id, name or alias."""
        wanted = fold(name)
        matches = [account for account in self.accounts if wanted in (fold(account.id), fold(account.name))] or [
            account for account in self.accounts if wanted in map(fold, account.aliases)
        ]
        if not matches:
            raise UnknownNameError("account", name, (account.name for account in self.accounts))
        if len(matches) > 1:
            ids = ", ".join(account.id for account in matches)
            raise ToolError(f"Several accounts are called {quoted(name)}.", f"Pass one of their ids: {ids}.")
        return matches[0]

    def find(self, name: str, among: Collection[Container] | None = None) -> list[Container]:
        """The visible containers with that id, path or alias (one in each account, say), or else that unique name."""
        among = self.containers.values() if among is None else among
        wanted = fold(name)
        if matches := [container for container in among if wanted in _full_names(container)]:
            return matches
        matches = [container for container in among if _ends_with(container, wanted)]
        if not matches:
            raise UnknownNameError(self._noun, name, (container.label for container in among))
        paths = sorted({container.label for container in matches})
        if len(paths) > 1:
            raise ToolError(f"More than one {self._noun} is called {quoted(name)}.", f"Use one of: {', '.join(paths)}.")
        return matches

    def place(self, containers: Sequence[str]) -> Container | None:
        """The first of an item's containers that the client may see."""
        return next((self.containers[key] for key in containers if key in self.containers), None)

    @property
    def unmatched_allowed(self) -> list[str]:
        """Those of `unmatched` that are in an allow-list, and so may be shown."""
        excluded = {each.entry for each in self.exclusions}
        return [name for name in self.unmatched if name not in excluded]

    def within(self, ids: Collection[str]) -> frozenset[str]:
        """These containers and all inside them, visible or not."""
        return self._with_descendants(ids) if ids else frozenset()

    def near(self, exclusion: Exclusion) -> str | None:
        """The name of something visible that an exclusion may have been meant for."""
        names = [name for each in self.accounts for name in (each.name, *each.aliases)]
        wanted = [exclusion.name]
        if exclusion.setting == "exclude_folders":
            # A chat without a name is called by its members, and is no slip for one of them.
            names = [
                each.name for each in self.containers.values() if len(each.people) < 2 or each.name in each.aliases
            ]
            wanted.append(exclusion.name.rpartition("/")[2])
        return next((name for name in names if any(is_near(each, fold(name)) for each in wanted)), None)

    def _resolve(self, limit: Limits) -> Iterator[Exclusion]:
        if entries := limit.exclude_accounts:
            accounts = {key: each.account for key, each in self._all.items() if each.account}
            names = {key: [each.id, each.name, *each.aliases] for key, each in accounts.items()}
            yield from resolve("exclude_accounts", entries, names, self._by_account(entries))
        if entries := limit.exclude_folders:
            names = {key: list(_every_name(each)) for key, each in self._all.items()}
            yield from resolve("exclude_folders", entries, names, self._by_folder(entries), limit.partners)

    def _note(self, exclusion: Exclusion, recall: Recall | None, source: str) -> None:
        """Add what the name matched before, which may have been renamed since."""
        ids, kind = exclusion.ids, f"{exclusion.setting} in {source}"
        if recall and exclusion.setting == "exclude_accounts":
            owners = {key: digest(each.account.id) for key, each in self._all.items() if each.account}
            known = recall(kind, exclusion.name, {owners[key] for key in ids})
            ids = frozenset(key for key, owner in owners.items() if owner in known)
        elif recall:
            known = recall(kind, exclusion.name, set(map(digest, ids)))
            ids = frozenset(key for key in self._all if digest(key) in known)
            if self._renamable:
                traced, guessed = successors(recall, kind, exclusion.name, ids, self._renamable)
                ids, exclusion = ids | traced | guessed, replace(exclusion, guessed=bool(guessed - exclusion.ids))
        self.exclusions.append(replace(exclusion, ids=ids))
        if not ids and exclusion.entry not in self.unmatched:
            self.unmatched.append(exclusion.entry)

    @cached_property
    def _renamable(self) -> dict[str, Whereabouts]:
        return {
            key: Whereabouts(each.account.id if each.account else "", each.trace)
            for key, each in self._all.items()
            if each.trace is not None
        }

    @cached_property
    def _hidden(self) -> frozenset[str]:
        return frozenset(key for key, container in self._all.items() if container.hidden)

    def _in_accounts(self, names: Sequence[str]) -> frozenset[str] | None:
        return self._union(names, self._by_account(names, narrow_fold)) if names else None

    def _in_folders(self, names: Sequence[str]) -> frozenset[str] | None:
        return self._with_descendants(self._union(names, self._by_folder(names, narrow_fold))) if names else None

    def _by_account(self, names: Sequence[str], form: _Form = fold) -> list[list[str]]:
        def matches(container: Container, wanted: str) -> bool:
            account = container.account
            return account is not None and wanted in map(form, (account.id, account.name, *account.aliases))

        return [[key for key, each in self._all.items() if matches(each, form(name))] for name in names]

    def _by_folder(self, names: Sequence[str], form: _Form = fold) -> list[list[str]]:
        return [
            [
                key
                for key, each in self._all.items()
                if wanted in _full_names(each, form) or _ends_with(each, wanted, form)
            ]
            for wanted in map(form, names)
        ]

    def _possibly_excluded(self, limit: Limits) -> frozenset[str]:
        nameless = {key: each for key, each in self._all.items() if each.account and not each.account.named}
        if any(name in self.unmatched for name in limit.exclude_accounts):
            return frozenset(nameless)
        paths = {fold(name).partition("/")[2] for name in limit.exclude_folders if name in self.unmatched}
        paths |= {each.name.partition("/")[2] for each in self.exclusions if not each.ids}
        named = [key for key, each in nameless.items() if fold(each.label) in paths]  # as in "Work/Clients"
        return self._with_descendants(named) if named else frozenset()

    def _union(self, names: Sequence[str], found: Sequence[Sequence[str]]) -> frozenset[str]:
        self.unmatched += [name for name, ids in zip(names, found, strict=True) if not ids]
        return frozenset().union(*found)

    def _with_descendants(self, roots: Collection[str]) -> frozenset[str]:
        return frozenset(key for key in self._all if any(ancestor in roots for ancestor in self._lineage(key)))

    def _lineage(self, key: str) -> list[str]:
        return lineage(key, self._all, lambda container: container.parent)


def _full_names(container: Container, form: _Form = fold) -> Iterator[str]:
    yield from map(form, (container.id, container.label, *container.aliases))
    if container.account:
        yield form(f"{container.account.name}/{container.label}")


def _every_name(container: Container) -> Iterator[str]:
    yield from (container.id, container.name, *container.aliases)
    steps = [*([container.account.name] if container.account else []), *container.label.split("/")]
    yield from ("/".join(steps[start:]) for start in range(len(steps)))


def _ends_with(container: Container, wanted: str, form: _Form = fold) -> bool:
    return form(container.name) == wanted or f"/{form(container.label)}".endswith(f"/{wanted.strip('/')}")

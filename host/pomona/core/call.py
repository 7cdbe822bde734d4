"""One request: the surfaces and people that its client may see, and what its result will say of them."""

from __future__ import annotations

import threading
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

from pomona.api import (
    SAVE_ATTACHMENT,
    Attachment,
    Category,
    Degraded,
    File,
    Participant,
    Person,
    Picture,
    Scope,
    Settings,
    StoreState,
    ToolError,
    UnavailableError,
    UnknownNameError,
    fold,
    handle_kind,
    normalise_handle,
    quoted,
    split_ref,
)
from pomona.api.excluded import ExcludedPeople
from pomona.attachments.extractor import Extractor
from pomona.config.layers import SettingsError
from pomona.core.audit import check_people, check_places
from pomona.core.directory import GuardedDirectory
from pomona.core.excluding import Cards
from pomona.core.host import Host
from pomona.core.plugins import PluginFailure
from pomona.core.policy import Policy, SurfacePolicy
from pomona.core.sorting import CallSorter
from pomona.index.surface import Surface, View, unchanged_views
from pomona.search.caller import Completeness
from pomona.system.faults import PluginError
from pomona.tools.exporting import EXPORT
from pomona.tools.files import refuse_if_excluded
from pomona.tools.served import ServedTool
from pomona.writing.caller import Caller
from pomona.writing.gate import Ask

MAX_CANDIDATES = 10

Progress = Callable[[float, float | None, str | None], None]


class Call:
    """Lives as long as one request. Tools that it calls in turn share it."""

    def __init__(self, host: Host, policy: Policy, tools: Mapping[str, ServedTool], progress: Progress | None) -> None:
        self.host = host
        self.indexer = host.indexer
        self.reranker = host.reranker
        self.reranks = policy.rerank
        self.policy = policy
        self.tools = tools
        self.progress: Progress = progress or (lambda done, total, message: None)
        self.current_policy: Callable[[], Policy] = lambda: policy
        """A call that waits must not outlast an edit of the config file."""
        self.may_fall_back = True
        self.ask: Ask | None = None
        self.cancelled = threading.Event()
        self.for_client = True
        """False while a tool is calling another."""
        self.now = datetime.now(policy.zone)
        self.degraded: list[Degraded] = []
        self.echoes: dict[str, object] = {}
        self.pictures: list[Picture] = []
        self._named: dict[str, list[Participant]] = {}
        self._source_failed = False
        self._views: dict[str, View] = {}
        self._glanced: set[str] = set()
        self._unchanged: dict[str, View] = {}
        self._about_people: list[Degraded] | None = None

    @cached_property
    def caller(self) -> Caller:
        """This call, as far as writing needs it."""
        host, policy = self.host, self.policy
        return Caller(
            lane=host.lane,
            journal=host.journal,
            home=host.mac.home,
            data_dir=host.data_dir,
            plugins=host.plugins.keys(),
            settings=lambda name: policy.of(name).settings,
            view=self.view,
            store_view=self.store_view,
            whole_file=self.whole_file,
            is_limited=policy.limits_any_of,
            approval_required=policy.approve_sends,
            ask=self.ask,
            cancelled=self.cancelled,
            progress=self.progress,
            degrade=self.degrade,
        )

    def afresh(self) -> Call:
        """A new request of the same client, with the settings and stores as they are now. It sends no Apple Events."""
        policy = self.current_policy()
        if policy.error:
            raise ToolError(policy.error.message, policy.error.hint)
        call = Call(self.host, policy, self.tools, None)
        call.current_policy, call.may_fall_back = self.current_policy, False
        return call

    @property
    def config_path(self) -> Path:
        return self.host.config_path

    @property
    def scope_settings(self) -> Mapping[str, str]:
        return self.policy.scope_settings

    @property
    def waiters(self) -> set[object]:
        return self.host.waiters

    def degrade(self, degraded: Degraded) -> None:
        if degraded not in self.degraded:
            self.degraded.append(degraded)

    def report_index(self, state: Completeness) -> None:
        """One result can be made of many reads, and a complete one does not make up for an incomplete one."""
        if self.echoes.get("index") != "incomplete":
            self.echoes["index"] = "incomplete" if self._source_failed else state

    @property
    def apps(self) -> list[str]:
        return self.policy.surfaces

    @property
    def failures(self) -> list[PluginFailure]:
        return self.policy.failures

    @property
    def limits(self) -> Hashable:
        """Those of every surface: any result may hold names, which come from the directory's."""
        bounds = {name: self.policy.by_surface.get(name) for name in self.apps}
        return tuple(
            (name, its.ceiling, its.narrowing) for name, its in bounds.items() if isinstance(its, SurfacePolicy)
        )

    @property
    def searchable(self) -> list[str]:
        return [name for name in self.policy.surfaces if self.host.plugins[name].surface]

    def surface(self, name: str) -> Surface:
        surface = self.host.plugins[name].surface if name in self.policy.surfaces else None
        if surface is None:
            if name in self.policy.off:
                raise self.policy.off[name].error()
            for failure in self.host.failures:
                if failure.name == name:
                    raise ToolError(f"The {name} plugin could not be loaded: {failure.reason}", failure.hint)
            raise UnknownNameError("surface", name, self.searchable)
        return surface

    def store_view(self, name: str) -> View:
        """The surface as its store shows it, with no fallback."""
        surface, bounds = self.surface(name), self.policy.of(name)
        if bounds.settings.index_mode == "off":
            reason = f"Reading the {name} store is switched off."
            raise UnavailableError(StoreState.DENIED, reason, f"Unset APPLE_{name.upper()}_INDEX_MODE.")
        return self._checked(surface.view(bounds.ceiling, bounds.narrowing))

    @property
    def stores(self) -> dict[str, Surface]:
        return {name: self.surface(name) for name in self.searchable}

    def _checked(self, view: View) -> View:
        """No exclusion is passed over in silence."""
        if self._about_people is None:
            self._about_people = list(check_people(self.policy, self.stores)) if self.policy.people else []
        for warning in (*check_places(view, self.policy.of(view.app)), *self._about_people):
            self.degrade(warning)
        if not view.surface.source.categorises:
            return view
        excluded = view.scope.visible.exclude_categories
        if Category.PERSON in excluded and Category.STRANGER not in excluded and self.host.cardholders.unreadable:
            reason = "exclude_categories hides people, and the cards that tell them from strangers cannot be read."
            raise UnavailableError(StoreState.DENIED, reason, "apple_diagnostics says how to give access to them.")
        return replace(view, scope=view.scope.with_sorter(CallSorter(view, self.indexer, self.degrade)))

    def _fallback_view(self, name: str, denial: UnavailableError) -> View:
        fallback, bounds = self.host.plugins[name].fallback, self.policy.of(name)
        if fallback is None or not self.may_fall_back or not (denial.pane or bounds.settings.index_mode == "off"):
            raise denial
        if (bounds.ceiling.exclude_people or bounds.narrowing.exclude_people) and not fallback.source.names_everyone:
            hint = f"{denial.hint} It is not read through the app instead, which could not apply exclude_people."
            raise UnavailableError(denial.state, denial.message, hint, pane=denial.pane)
        by_category = bounds.ceiling.exclude_categories or bounds.narrowing.exclude_categories
        if by_category and (self.surface(name).source.categorises or fallback.labelling):
            hint = f"{denial.hint} It is not read through the app instead, which could not apply exclude_categories."
            raise UnavailableError(denial.state, denial.message, hint, pane=denial.pane)
        if app := self.host.plugins[name].app:
            self.host.lane.patience[app] = bounds.settings.osascript_timeout_ms / 1000
        try:
            view = fallback.view(bounds.ceiling, bounds.narrowing)
        except UnavailableError as error:
            hint = f"{denial.hint} Reading through the app instead did not work: {error.message}"
            raise UnavailableError(denial.state, denial.message, hint, pane=denial.pane) from error
        recalls = [each.recall for each in (bounds.ceiling, bounds.narrowing) if each.recall]
        for each in view.scope.exclusions:  # it may be there under a name that only the store knows
            in_store = (len(recall(f"{each.setting} in {name}", each.name)) for recall in recalls)
            if len(each.ids) < max([1, *in_store]):
                raise denial
        reason = f"{denial.message} It was read through Apple Events instead. {fallback.source.lacks}"
        self.degrade(Degraded(name, reason.strip(), denial.hint or ""))
        return view

    def view(self, name: str) -> View:
        if name not in self._views:
            if name not in self._glanced and name in self.searchable and self.surface(name).carded:
                self._glance([name])
            try:
                view = self._checked(self._unchanged.pop(name)) if name in self._unchanged else self.store_view(name)
            except UnavailableError as denial:
                view = self._fallback_view(name, denial)
            self._views[name], bounds = view, self.policy.of(name)
            for gap in view.surface.gaps:
                self.degrade(gap.degraded(name))
            if bounds.settings.index_mode == "immutable":
                reason = f"The {name} store is opened as immutable, which misses recent changes."
                self.degrade(Degraded(name, reason, f"Unset APPLE_{name.upper()}_INDEX_MODE and run `pomona stop`."))
            if view.scope.doubtful:
                reason = f"Some of {name} is hidden: an account's name cannot be read, and the settings may exclude it."
                self.degrade(Degraded(name, reason, "Give Full Disk Access, or exclude the account by its id."))
            elif unmatched := view.scope.unmatched_allowed:
                reason = f"The settings for {name} allow {quoted(unmatched[0])}, which matches nothing."
                reason += "" if view.scope.containers else f" Nothing in {name} is visible."
                self.degrade(Degraded(name, reason, "Correct the allow-list: exact names, with commas between them."))
        return self._views[name]

    def views(self, names: Sequence[str] = ()) -> tuple[list[View], bool]:
        """The readable ones of these surfaces (or of all), and whether that is all. The rest go to `degraded`."""
        views = []
        complete = True
        wanted = list(dict.fromkeys(name.strip().lower() for name in names)) or self.searchable
        self._glance(wanted)
        for name in wanted:
            try:
                view = self.view(name)
                views.append(view if view.surface.source.searchable else self.store_view(name))
            except (UnavailableError, SettingsError) as error:
                self.degrade(Degraded(name, error.message, error.hint or ""))
                self._source_failed |= isinstance(error, PluginError)
                # An app that was never opened has no accounts or folders that could have been meant.
                complete &= isinstance(error, UnavailableError) and error.state is StoreState.ABSENT
        for failure in () if names else self.policy.failures:
            self.degrade(Degraded(failure.name, f"The plugin could not be loaded: {failure.reason}", failure.hint))
        for off in () if names else self.policy.missed:
            self.degrade(Degraded(off.name, off.reason, off.hint))
        if not names and not self.searchable:
            self.degrade(Degraded("surfaces", "This client has no app to search.", "See apple_diagnostics."))
        return views, complete and bool(views)

    def _glance(self, names: Sequence[str]) -> None:
        """Check these stores at one go, and the directory's too: the names in their items will be wanted."""
        if self._glanced.issuperset(names):
            return
        unseen = {
            name: (bounds.ceiling, bounds.narrowing)
            for name in self.searchable
            if (name in names or self.host.plugins[name].directory)
            and name not in self._views
            and name not in self._glanced
            and isinstance(bounds := self.policy.by_surface.get(name), SurfacePolicy)
            and bounds.settings.index_mode != "off"
        }
        self._glanced.update(unseen)
        self._unchanged |= unchanged_views({self.surface(name): limits for name, limits in unseen.items()})

    def excluded_people(self, app: str) -> ExcludedPeople:
        bounds = self.policy.of(app)
        return ExcludedPeople(bounds.ceiling.exclude_people | bounds.narrowing.exclude_people)

    def whole_file(self, ref: str) -> tuple[Attachment, Path | bytes]:
        """An attachment to save, send or download. It can be an excluded person's mail, which only reading it shows."""
        app = split_ref(ref)[0]
        attachment, content = self.view(app).attachment(ref)
        found, excluded, kind = content(), self.excluded_people(app), self.host.formats.current().of(attachment)
        if excluded and kind and kind.is_mail:
            with closing(Extractor()) as extractor:
                text = extractor.read(kind, File(attachment.name, found, attachment.charset))[0].text
            refuse_if_excluded(attachment, kind, text, excluded)
        return attachment, found

    def max_results(self, surfaces: Sequence[str]) -> int:
        bounds = [self.policy.by_surface.get(name.strip().lower()) for name in surfaces]
        limits = [each.settings.max_results for each in bounds if isinstance(each, SurfacePolicy)]
        return min(limits, default=Settings.model_fields["max_results"].default)

    @cached_property
    def directory(self) -> tuple[GuardedDirectory, Scope] | None:
        """Names are a courtesy: without a readable directory, handles are shown."""
        for name in self.policy.surfaces:
            plugin = self.host.plugins[name]
            if plugin.directory:
                try:
                    view = self.view(name) if plugin.surface else None
                except (UnavailableError, SettingsError):
                    continue
                if view and view.surface is plugin.fallback and plugin.fallback_directory:
                    return GuardedDirectory(plugin.fallback_directory, plugin.watch, self.degrade), view.scope
                return GuardedDirectory(plugin.directory, plugin.watch, self.degrade), view.scope if view else Scope(())
        return None

    def names(self, handles: Collection[str]) -> dict[str, str]:
        if not self.directory:
            return {}
        directory, scope = self.directory
        return {
            handle: found[0].name for handle, found in directory.identify(handles, scope).items() if len(found) == 1
        }

    def handles_named(self, words: Collection[str]) -> dict[str, set[str]]:
        """For each word that is someone's name, or a part of it, the handles of all who have it."""
        if not self.directory:
            return {}
        directory, scope = self.directory
        found = {word: people[:MAX_CANDIDATES] for word, people in directory.find_each(words, scope).items()}
        return {
            word: {handle for each in people for handle in each.handles} for word, people in found.items() if people
        }

    def person(self, who: str) -> Person:
        handle = normalise_handle(who, self.host.mac.region)
        is_handle = handle_kind(handle) != "other"
        found: Sequence[Person] = ()
        if self.directory:
            directory, scope = self.directory
            found = directory.identify([handle], scope).get(handle, ()) if is_handle else directory.find(who, scope)
        if is_handle:
            person = replace(found[0], handles=found[0].handles | {handle}) if len(found) == 1 else None
            person = person or Person(handle, frozenset([handle]))
        elif len(found) > 1:
            candidates = [{"name": each.name, "ref": each.ref, "handles": each.handles} for each in found]
            raise ToolError(
                f"{len(found)} people match {quoted(who)}.",
                "Pass the full name, the ref, or one of their addresses or numbers.",
                candidates=candidates[:MAX_CANDIDATES],
            )
        elif not fold(who):
            raise ToolError("`person` is empty.", "Give a name, an address or a number.")
        else:
            person = found[0] if found else Person(who.strip(), frozenset())
        return person

    def people_named(self, who: str) -> list[Participant]:
        """Those whom the apps call so, with or without a card. An app that cannot be read knows nobody."""
        if who not in self._named:
            self._named[who] = []
            is_name = handle_kind(normalise_handle(who, self.host.mac.region)) == "other" and ":" not in who
            for app in self.searchable if is_name and fold(who) != "me" else ():
                with suppress(ToolError):
                    if self.surface(app).knows_names:
                        view = self._views.get(app) or self.store_view(app)
                        self._named[who] += view.surface.people_named(who, view.scope.select())
        return self._named[who]

    def hides(self, account: str | None, folder: str | None, person: str | None) -> bool:
        """Whether these filters, which were given earlier, name something that this client may not see."""
        if person and self.policy.people:
            cards = Cards({name: each for name, each in self.host.plugins.items() if name not in self.policy.off})
            handles = {normalise_handle(person, self.host.mac.region)}.union(*(c.handles for c in cards.called(person)))
            if any(not each.handles.isdisjoint(handles) for each in self.policy.people):
                return True
        exists = False
        for name in self.searchable if account or folder else ():
            with suppress(ToolError):
                view = self.store_view(name)
                view.surface.scope()[1].select(account, folder)
                exists = True
                view.scope.select(account, folder)
                return False
        return exists

    def no_such_tool(self, name: str) -> ToolError:
        known = self.host.tools.get(name)
        if known and known.surface in self.policy.off:
            return self.policy.off[known.surface].error()
        if known and known.tool is EXPORT:
            apps = [each.surface or "" for each in self.host.tools.values() if each.tool is SAVE_ATTACHMENT]
            variables = ", ".join(f"APPLE_{app.upper()}_ALLOW_WRITES" for app in apps)
            hint = f"Only the user can switch them on ({variables})."
            return ToolError("An export writes a file, which needs the writes of the app that it is from.", hint)
        if known and known.tool.writes and known.surface is None:
            return ToolError("Writes are off for every app.", "Only the user can switch them on.")
        if known and known.tool.writes and known.surface in self.policy.surfaces:
            variable = f"APPLE_{(known.surface or '').upper()}_ALLOW_WRITES"
            return ToolError(f"Writes are off for {known.surface}.", f"Only the user can switch them on ({variable}).")
        return UnknownNameError("tool", name, self.tools)

"""Whether each exclusion hides something. An agent learns only that one does not; the user sees which, and how much."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from pomona.api import Degraded, UnavailableError
from pomona.api.excluded import is_near
from pomona.config.layers import SettingsError, config_key
from pomona.core.excluding import PEOPLE, SEE_DOCTOR, Excluded
from pomona.core.policy import Policy, SurfacePolicy
from pomona.index.surface import Surface, View

# To tell a mail's category, its file is opened.
COUNTED_ITEMS = 2000

_SEEN = "seen"
_RENAMED = "What it named is gone, so what appeared in its place is hidden. Write the new name, or remove the entry."


def check_places(view: View, bounds: SurfacePolicy) -> Iterator[Degraded]:
    """Refuses an exclusion that looks like a slip, and reports any other that matches nothing."""
    if bounds.settings.exclude_categories and not (view.surface.source.categorises or view.surface.labelling):
        yield Degraded(view.app, f"exclude_categories for {view.app} hides nothing: its items have none.", SEE_DOCTOR)
    for each in view.scope.exclusions:
        entry = f"An entry of {config_key(type(bounds.settings), each.setting)} for {view.app}"
        if each.guessed:
            reason = f"{entry} names what is gone. It may have been renamed, so what appeared in its place is hidden."
            yield Degraded(view.app, reason, SEE_DOCTOR)
        if each.ids:
            continue
        said = f"{entry} matches nothing"
        if view.scope.near(each):
            raise SettingsError(f"{said}, but is close to a name that exists, so {view.app} is not read.", SEE_DOCTOR)
        if bounds.lacks_cards:
            raise SettingsError(f"{said}, and may name a card, but the cards cannot be read.", SEE_DOCTOR)
        yield Degraded(view.app, f"{said}, so it hides nothing.", SEE_DOCTOR)


def check_people(policy: Policy, surfaces: Mapping[str, Surface]) -> Iterator[Degraded]:
    """The same for `exclude_people`."""
    for _, near in _unmatched(policy, surfaces):
        said = f"An entry of {PEOPLE} matches nobody in this client's apps"
        if near:
            raise SettingsError(f"{said}, but is close to someone who is there, so nothing is read.", SEE_DOCTOR)
        yield Degraded("settings", f"{said}, so it hides nothing yet.", SEE_DOCTOR)


def census(policy: Policy, surfaces: Mapping[str, Surface]) -> list[dict[str, object]]:
    """Each exclusion, with the number of items that it hides in each app. For the user alone."""
    rows: list[dict[str, object]] = []
    for app, surface, bounds in _readable(policy, surfaces):
        with suppress(UnavailableError):
            scope = surface.view(bounds.ceiling, bounds.narrowing).scope
            entries = surface.entries() if scope.exclusions else []
            for each in scope.exclusions:
                inside = scope.within(each.ids)
                hides = {app: sum(not inside.isdisjoint(entry.containers) for entry in entries)} if inside else {}
                setting = f"[{app}] {config_key(type(bounds.settings), each.setting)}"
                name = each.entry if sum(other.entry == each.entry for other in scope.exclusions) == 1 else each.name
                row = _row(setting, name, hides, None if inside else scope.near(each))
                rows.append(row | {"ok": False, "detail": f"{row['detail']} {_RENAMED}"} if each.guessed else row)
    for app, surface, bounds in _readable(policy, surfaces):
        with suppress(UnavailableError):
            rows += _category_rows(app, surface, bounds)
    near = dict(_unmatched(policy, surfaces))
    for person in policy.people:
        hides = {}
        for app, surface, _ in _readable(policy, surfaces):
            with suppress(UnavailableError):
                if count := surface.count_involving(person.handles):
                    hides[app] = count
        rows.append(_row(PEOPLE, person.name, hides, near.get(person)))
    return rows


def _category_rows(app: str, surface: Surface, bounds: SurfacePolicy) -> list[dict[str, object]]:
    """From the store, since the index lacks what the config file excludes. None of a category is no slip."""
    setting = f"[{app}] exclude_categories"
    if not (surface.source.categorises or surface.labelling):
        nothing = {"detail": f"Nothing in {app} has a category."}
        return [_row(setting, name, {}, None) | nothing for name in sorted(bounds.settings.exclude_categories)]
    names = sorted(bounds.ceiling.exclude_categories | bounds.narrowing.exclude_categories)
    counts, is_all = surface.count_categories(COUNTED_ITEMS) if names else (Counter(), True)
    rows = [_row(setting, name, {app: counts[name]}, None) for name in names]
    part = f" Only the newest {COUNTED_ITEMS:,} were counted."
    return rows if is_all else [row | {"detail": f"{row['detail']}{part}"} for row in rows]


def _row(setting: str, entry: str, hides: Mapping[str, int], near: str | None) -> dict[str, object]:
    counts = ", ".join(f"{count:,} {'item' if count == 1 else 'items'} in {app}" for app, count in hides.items())
    detail = f"Hides {counts}." if hides else "Matches nothing."
    detail += f" Did you mean “{near}”? Calls are refused until it is corrected." if near else ""
    return {"setting": setting, "entry": entry, "hides": hides, "ok": bool(hides), "detail": detail}


def _readable(policy: Policy, surfaces: Mapping[str, Surface]) -> Iterator[tuple[str, Surface, SurfacePolicy]]:
    for app, surface in surfaces.items():
        if isinstance(bounds := policy.by_surface.get(app), SurfacePolicy) and bounds.settings.index_mode != "off":
            yield app, surface, bounds


def _unmatched(policy: Policy, surfaces: Mapping[str, Surface]) -> Sequence[tuple[Excluded, str | None]]:
    """Those that have never matched, each with a handle that is close. A match is recorded, and not sought again."""
    left = [each for each in policy.people if not each.is_card and not each.memory(_SEEN, each.name)]
    known: set[str] = set()
    for app, surface, bounds in _readable(policy, surfaces):
        if not left:
            break
        with suppress(UnavailableError):
            handles = surface.handles(bounds.ceiling)
            known |= handles
            for each in left:
                each.memory(_SEEN, each.name, () if each.handles.isdisjoint(handles) else [app])
            left = [each for each in left if not each.memory(_SEEN, each.name)]
    shown = [handle for handle in known if not any(handle in each.handles for each in policy.people)] if left else []
    return [(each, _nearest(each, shown)) for each in left]


def _nearest(person: Excluded, handles: Iterable[str]) -> str | None:
    if person.handles.domains:
        handles = {"*@" + each.rpartition("@")[2] for each in handles if "@" in each}
    return next((each for each in handles if is_near(person.name, each)), None)

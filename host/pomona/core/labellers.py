"""`exclude_categories` while a plugin that may give categories has not loaded."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from pomona.config.layers import SettingsError
from pomona.config.matches import Matches
from pomona.core.plugins import Plugin, PluginFailure


def missing_labellers(
    app: str, plugins: Mapping[str, Plugin], failures: Sequence[PluginFailure], matches: Matches
) -> Iterator[str]:
    """Refuses an app that such a plugin once labelled. Gives a warning for one that was never seen to load.

    A broken plugin cannot be asked what it labels, so that is recorded while it works.
    """
    labelled = {
        f"{name} {surface}"
        for name, plugin in plugins.items()
        for each in plugin.labellers
        for surface in each.labeller.surfaces
    }
    known = matches.of("plugins", "exclude_categories")("loaded and labelled", "", {*plugins, *labelled})
    for failure in failures:
        if failure.name not in plugins and f"{failure.name} {app}" in known:
            reason = f"exclude_categories needs the {failure.name} plugin, which has not loaded, so {app} is not read."
            raise SettingsError(reason, failure.hint)
        if failure.name not in known:
            yield f"The {failure.name} plugin has not loaded. If it gives categories, exclude_categories misses those."

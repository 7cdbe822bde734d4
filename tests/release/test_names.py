"""A program that was written against a release finds every name that it used."""

import pytest

from tests.release.promises import KINDS, Promises
from tests.release.releases import every_release, read


@every_release
@pytest.mark.parametrize("kind", KINDS)
def test_nothing_is_gone_and_nothing_more_is_required(release, kind, mac):
    released = read(release, "names")[kind]
    assert released["offers"]
    breaks = KINDS[kind](mac).breaks(released)
    assert not breaks, "\n".join(breaks)


def test_an_addition_is_no_break_but_a_loss_or_a_new_demand_is():
    def offering(*arguments, required):
        promises = Promises()
        promises.add("tool", arguments, required)
        return promises

    released = offering("a", "b", required=["a"]).as_json()
    assert offering("a", "b", "c", required=[]).breaks(released) == []
    assert offering("a", "c", required=["a", "c"]).breaks(released) == ["gone: tool: b", "newly required: tool: c"]

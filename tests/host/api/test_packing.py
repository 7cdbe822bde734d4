import pytest

from pomona.api import Entry, PackedEntries

ENTRIES = [Entry(f"id {n} \ud800 é", f"r{n}", ("work", f"box {n % 3}")[: n % 3]) for n in range(600)]


@pytest.mark.parametrize("entries", [[], ENTRIES])
def test_packed_entries_come_back_as_they_were(entries):
    packed = PackedEntries(entries)
    assert (list(packed), len(packed)) == (entries, len(entries))


@pytest.mark.parametrize(("start", "count"), [(0, 1), (0, 250), (249, 2), (100, 2000), (599, 250), (600, 250)])
def test_any_part_can_be_had_alone(start, count):
    assert PackedEntries(ENTRIES).part(start, count) == ENTRIES[start : start + count]

import struct

from pomona.index import sparse


def packed(ids, weights):
    return struct.pack(f"<{len(ids)}I{len(ids)}e", *ids, *weights)


def test_only_the_wanted_terms_that_a_chunk_has_are_weighed():
    assert sparse.weigher([9, 4, 7])(packed([7, 8, 9], [0.5, 1.0, 2.0])) == {7: 0.5, 9: 2.0}
    assert sparse.weigher([7])(b"") == {}


def test_bytes_of_two_ids_or_of_weights_are_not_taken_for_an_id():
    straddling = 1 << 24  # the last three bytes of the id 5, and the first of the id 1
    assert sparse.weigher([straddling])(packed([5, 1], [1.0, 2.0])) == {}
    assert sparse.weigher([straddling])(packed([5, 1, straddling], [1.0, 2.0, 3.0])) == {straddling: 3.0}
    [like_the_weights] = struct.unpack("<I", struct.pack("<2e", 1.0, 2.0))
    assert sparse.weigher([like_the_weights])(packed([5, 1], [1.0, 2.0])) == {}

"""`Table`, `StoreBuilder` and `StoreSet`: what every app's store code stands on."""

import sqlite3
from contextlib import closing

import pytest

from pomona.api import Store, StoreBuilder, StoreSet, StoreState, Table, UnavailableError

SCHEMA = """CREATE TABLE Z_PRIMARYKEY (Z_ENT, Z_NAME);
    CREATE TABLE ZTHING (Z_PK INTEGER PRIMARY KEY, Z_ENT, Z_OPT, ZNAME, ZNAME1, ZNAMESAKE, ZSIZE);
    CREATE TABLE plain (word)"""
ABSENT = UnavailableError(StoreState.ABSENT, "There is none.", "Open the app.")


def build(path):
    builder = StoreBuilder(path)
    assert builder.create(SCHEMA, {"List": 3, "Task": 4})
    return builder


def open_store(path):
    return Store(path, "the toy store", required={"plain": ["word"]})


@pytest.fixture
def builder(tmp_path):
    with closing(build(tmp_path / "new folder" / "toy.sqlite")) as builder:
        yield builder


@pytest.fixture
def store(builder):
    with closing(open_store(builder.path)) as store:
        yield store


def test_a_field_is_the_first_of_its_columns_that_exists_and_is_filled(builder, store):
    builder.add_row("ZTHING", ZNAME="first", ZNAME1="second")
    builder.add_row("ZTHING", ZNAME1="second")
    builder.add_row("ZTHING", ZNAMESAKE="no match")
    rows = Table(store, "ZTHING", "t").rows({"a": "ZGONE|ZNAME1|ZNAME", "b": "ZNAME*", "c": "ZGONE", "d": "ROWID"})
    assert [tuple(row) for row in rows] == [
        ("second", "first", None, 1),
        ("second", "second", None, 2),
        (None, None, None, 3),
    ]


@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        (None, ("", 0, None, None)),
        (2.5, ("2.5", 2, 2.5, b"2.5")),
        ("soon", ("soon", 0, None, b"soon")),
        (b"7", ("7", 7, None, b"7")),
    ],
)
def test_a_suffix_settles_the_type_whatever_the_column_holds(builder, store, stored, expected):
    builder.add_row("ZTHING", ZSIZE=stored)
    (row,) = Table(store, "ZTHING").rows("ZSIZE:text ZSIZE:int ZSIZE:number ZSIZE:blob")
    assert tuple(row) == expected


def test_fields_are_named_after_their_first_column_and_a_default_stands_in_for_a_missing_one(builder, store):
    builder.add_row("ZTHING", ZNAME1="a")
    things = Table(store, "ZTHING", "t")
    selected = f"{things.fields('ZGONE|ZNAME1:text ZNAME*', size='ZSIZE:int')}, {things.field('ZGONE', '9')} AS nine"
    (row,) = store.query(f"SELECT {selected} FROM ZTHING t")
    assert dict(row) == {"ZGONE": "a", "ZNAME": "a", "size": 0, "nine": 9}
    assert things.has("ZNAME", "ZSIZE")
    assert not things.has("ZNAME", "ZGONE")
    with pytest.raises(ValueError, match="text, int, number, blob"):
        things.field("ZNAME:string")


def test_a_missing_table_has_no_rows_and_can_still_be_joined(builder, store):
    builder.add_row("plain", word="a")
    gone, plain = Table(store, "gone"), Table(store, "plain")
    assert not gone
    assert gone.rows("ROWID name", "name = 1") == []
    assert store.query(f"SELECT * FROM {gone.view('ROWID name')}") == []
    sql = f"SELECT p.said, g.name FROM {plain.view(said='word')} p LEFT JOIN {gone.view('name')} g"
    assert [tuple(row) for row in store.query(sql)] == [("a", None)]


def test_rows_are_chosen_by_entity_and_condition_and_ordered(builder, store):
    for entity, size in [(3, 1), (4, 2), (4, 3), (4, 9)]:
        builder.add_row("ZTHING", Z_ENT=entity, ZSIZE=size)
    things = Table(store, "ZTHING")
    rows = things.rows("ZSIZE", "ZSIZE = 1 OR ZSIZE < ?", [5], entities=["Task", "Future"], order="ZSIZE DESC")
    assert [row["ZSIZE"] for row in rows] == [3, 2]
    assert things.rows("ZSIZE", entities=["Future"]) == []


def test_a_builder_adds_finds_and_changes_rows_and_keeps_a_store_that_exists(builder):
    number = builder.add_row("ZTHING", Z_OPT=1, ZNAME="a")
    builder.set_row("ZTHING", number, ZNAME="b")
    builder.set_row("plain", builder.add_row("plain"), word="c")
    assert not builder.create("not even SQL")
    assert builder.find_row("ZTHING", ZNAME="b", ZSIZE=None, Z_OPT=2) == number
    assert builder.find_row("ZTHING", ZNAME="a") is None
    assert builder.value("SELECT word FROM plain") == "c"
    assert builder.value("SELECT word FROM plain WHERE 0") is None


def test_a_column_that_the_store_lacks_is_an_error_unless_the_builder_skips_it(builder):
    with pytest.raises(sqlite3.OperationalError, match="newer"):
        builder.add_row("plain", word="a", newer=1)
    builder.skips_missing_columns = True
    builder.set_row("plain", builder.add_row("plain", word="a", newer=1), newer=2)
    assert builder.sql("SELECT * FROM plain") == [("a",)]


def test_the_kept_connection_sees_a_transaction_and_an_error_takes_it_back(builder, store):
    def abandon():
        with builder:
            builder.add_row("plain", word="a")
            assert builder.db.execute("SELECT word FROM plain").fetchall() == [("a",)]
            raise KeyError

    with pytest.raises(KeyError):
        abandon()
    builder.add_row("plain", word="b")
    builder.close()
    builder.add_row("plain", word="c")
    assert [row[0] for row in store.query("SELECT word FROM plain")] == ["b", "c"]


@pytest.fixture
def paths(tmp_path):
    paths = {key: tmp_path / f"{key}.sqlite" for key in ("one", "two", "damaged", "absent")}
    build(paths["one"])
    build(paths["two"])
    paths["damaged"].write_bytes(b"no database" * 100)
    return paths


def test_a_set_reads_again_only_the_store_that_changed(paths):
    stores, asked = StoreSet(open_store), []

    def words(key, store):
        asked.append(key)
        return [row[0] for row in store.query("SELECT word FROM plain")]

    stores.contents(paths, words)
    StoreBuilder(paths["two"]).add_row("plain", word="a")
    survey = stores.contents(paths, words)
    assert asked == ["one", "two", "two"]
    assert survey.answers == {"one": [], "two": ["a"]}
    assert list(survey.failures) == ["damaged"]
    assert [store.path for store in stores.readable(paths)] == [paths["one"], paths["two"]]
    stores.opened({})


def test_without_a_useful_answer_a_failure_is_raised_before_absence(paths):
    stores = StoreSet(open_store)
    stores.opened(paths).require(ABSENT)
    with pytest.raises(UnavailableError, match="Could not understand"):
        stores.opened(paths).require(ABSENT, lambda store: store.query("SELECT * FROM plain"))
    with pytest.raises(UnavailableError, match="There is none"):
        stores.opened({"absent": paths["absent"]}).require(ABSENT)


def test_a_fatal_state_costs_the_whole_set(paths):
    stores = StoreSet(open_store, fatal=[StoreState.UNKNOWN_SCHEMA])
    with pytest.raises(UnavailableError, match=r"damaged\.sqlite"):
        stores.stamps(paths)
    stores.opened({})

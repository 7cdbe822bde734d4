import os
import shutil
import threading
from datetime import UTC, datetime
from unittest.mock import Mock

from pomona.api.folders import folder_tree


def test_saving_moving_and_deleting_are_followed(files, listed, found, soon):
    files.add("Documents/a.txt", "quince")
    assert found("quince") == ["a.txt"]
    files.add("Documents/draft", "medlar").replace(files.path("Documents/a.txt"))  # as apps save: with a new inode
    soon(lambda: (found("quince"), found("medlar")), ([], ["a.txt"]))
    files.add("Documents/New/Deep/b.txt")
    soon(listed, ["Documents/New/Deep/b.txt", "Documents/a.txt"])
    files.path("Documents/New").rename(files.path("Documents/Old"))
    soon(listed, ["Documents/Old/Deep/b.txt", "Documents/a.txt"])
    shutil.rmtree(files.path("Documents/Old"))
    soon(listed, ["Documents/a.txt"])


def test_a_changed_ignore_file_counts(files, listed, soon):
    files.add("Documents/app/src/a.txt")
    assert listed() == ["Documents/app/src/a.txt"]
    for folder in ("Documents/app", "Documents"):
        ignore_file = files.add(f"{folder}/.gitignore", "a.txt")
        soon(listed, [])
        ignore_file.unlink()
        soon(listed, ["Documents/app/src/a.txt"])


def test_an_edit_inside_a_package_is_a_change_of_the_package(files, client, soon):
    files.add("Documents/Notes.rtfd/TXT.rtf", r"{\rtf1 one}", datetime(2020, 1, 1, tzinfo=UTC))

    def years():
        return [each["date"][:4] for each in client.call("apple_files_list_files")["items"]]

    assert years() == ["2020"]
    files.add("Documents/Notes.rtfd/TXT.rtf", r"{\rtf1 two}", datetime(2021, 1, 1, tzinfo=UTC))
    soon(years, ["2021"])


def test_neither_a_search_nor_a_save_walks_a_folder(mac, files, found, listed, soon, monkeypatch):
    files.add("Documents/Work/a.txt", "quince")
    assert found("quince") == ["a.txt"]
    monkeypatch.setattr(os, "scandir", scandir := Mock(wraps=os.scandir))
    files.add("Documents/Work/b.txt", "medlar")
    soon(lambda: found("medlar"), ["b.txt"])
    assert not [call for call in scandir.call_args_list if str(mac.home) in str(call)]


def test_lost_events_are_made_up_for(files, listed, soon, monkeypatch):
    monkeypatch.setattr(folder_tree, "FileEvents", lambda *_, **__: Mock(follow=lambda paths: set()))
    monkeypatch.setattr(folder_tree, "RECHECK_SECONDS", 0)
    gone = files.add("Documents/a.txt")
    assert listed() == ["Documents/a.txt"]
    gone.unlink()
    files.add("Documents/New/b.txt")
    soon(listed, ["Documents/New/b.txt"])


def test_switching_it_off_ends_its_watches(mac, files, client, listed, soon):
    def watching():
        return {each for each in threading.enumerate() if type(each).__module__.startswith("watchdog")}

    others = watching()
    listed()
    assert watching() - others
    mac.configure("[files]\nenabled = false")
    client.call("apple_diagnostics")
    soon(lambda: watching() - others, set())

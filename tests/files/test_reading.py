import shutil
import unicodedata
from datetime import UTC, datetime

import pytest

from pomona.testing import check_plugin


def test_the_demo_keeps_the_contract(mac, found):
    [query] = mac.build_demo()
    check_plugin(mac, "files")
    assert found(query)[0] == "Lease.txt"


def test_while_off_no_folder_is_opened(mac, files, monkeypatch):
    files.add("Documents/a.txt", "quince")
    opened = []
    monkeypatch.setattr("pomona.api.folders.folder_tree.identify", opened.append)
    client = mac.client(APPLE_FILES_ENABLED="")
    assert client.call("apple_search", query="quince")["items"] == []
    assert client.call("apple_diagnostics")["switched_off"][0]["name"] == "files"
    assert (opened, [skill.name for skill in client.session.skills]) == ([], ["pomona"])


def test_a_file_is_found_by_its_text_its_name_and_its_folder(files, found):
    files.add("Documents/Accountant/TaxReturn_2025.txt", "The refund is due in June.")
    files.add("iCloud Drive/other.txt", "Nothing of the kind.")
    files.add("Library/Mobile Documents/com~apple~Pages/Documents/letter.txt", "Dear harbourmaster")
    files.add("Downloads/outside.txt", "refund")
    for query in ("refund", "tax return", "accountant"):
        assert found(query) == ["TaxReturn_2025.txt"]
    assert found("harbourmaster", folder="iCloud Drive") == ["letter.txt"]


def test_listing_filters_sorts_and_names_the_folders(files, client, listed):
    files.add("Documents/Work/Budget 2025.csv", "a,b", datetime(2025, 3, 1, tzinfo=UTC))
    files.add("Documents/Work/Old/plan.PDF", "x" * 9, datetime(2024, 3, 1, tzinfo=UTC))
    files.add("Desktop/Café.txt", "", datetime(2025, 6, 1, tzinfo=UTC))
    result = client.call("apple_files_list_files")
    assert [each["title"] for each in result["items"]] == ["Café.txt", "Budget 2025.csv", "plan.PDF"]
    assert result["folders"] == ["Desktop", "Documents"]
    assert client.call("apple_files_list_files", folder="~/Documents/Work")["folders"] == ["Documents/Work/Old"]
    assert client.call("apple_files_list_files", sort="largest")["items"][0]["size"] == 9
    assert listed(kind=".pdf") == listed(before="2024-12-31") == listed(folder="old") == ["Documents/Work/Old/plan.PDF"]
    assert listed(kind="Spreadsheets") == listed(name="2025 budget") == ["Documents/Work/Budget 2025.csv"]
    assert listed(name="cafe") == ["Desktop/Café.txt"]


def test_any_name_gives_a_ref_that_works(files, client):
    names = ["#1 draft.txt", "50%20 off.txt", "a\nb.txt", "ends .txt", "x\u200b\U000e0041.txt", "合同.txt"]
    for number, name in enumerate([*names, unicodedata.normalize("NFD", "Résumé.txt")]):
        files.add(f"Documents/{name} /{name}", f"text {number}")
    client.index()
    hits = client.call("apple_search", query="text", limit=20)["items"]
    texts = {client.call("apple_get", refs=[hit["ref"]])["items"][0]["text"] for hit in hits}
    assert texts == {f"text {number}" for number in range(7)}
    assert "files:Documents/Résumé.txt%20/Résumé.txt" in [hit["ref"] for hit in hits]


def test_a_file_can_be_named_by_its_path_or_link(files, client):
    path = files.add("Documents/A b.txt", "quince")
    for ref in (str(path), "~/Documents/A b.txt", path.as_uri()):
        result = client.call("apple_files_get_file", ref=ref)
        assert (result["ref"], result["text"], result["url"]) == ("files:Documents/A b.txt", "quince", path.as_uri())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_text_as_windows_or_a_spreadsheet_saves_it(files, client, encoding):
    text = "Datum;Empfänger;Betrag\r\n01.03.2026;Bäckerei Müller für Frühstück;12 €\r\n02.03.2026;Straßenbahn;3 €\r\n"
    files.add("Documents/bank.csv", text.encode(encoding))
    assert (
        "Bäckerei Müller für Frühstück;12 €" in client.call("apple_files_get_file", ref="~/Documents/bank.csv")["text"]
    )


def test_tags_comments_and_origins_are_binary_plists(files, tagging, client, listed, found, soon):
    files.add("Documents/a.txt", "one")
    files.add("Documents/b.txt", "one")
    files.tag("Documents/a.txt", "Red\n6", "Büro")
    files.mark("Documents/a.txt", "kMDItemFinderComment", "Für Zoë")
    files.mark("Documents/a.txt", "kMDItemWhereFroms", ["https://bank.example/get?token=abc123", ""])
    files.mark("Documents/a.txt", "kMDItemDownloadedDate", [datetime(2026, 1, 2)])  # noqa: DTZ001
    files.mark("Documents/b.txt", "_kMDItemUserTags", {"not": "a list"})
    result = client.call("apple_files_get_file", ref="files:Documents/a.txt")
    assert (result["tags"], result["comment"]) == (["Red", "Büro"], "Für Zoë")
    assert result["downloaded_from"] == ["https://bank.example/get?token=[redacted]"]
    assert result["downloaded_on"].startswith("2026-01-02")
    assert listed(tag="red") == ["Documents/a.txt"]
    assert found("zoe") == found("one", tag="buro") == ["a.txt"]
    files.tag("Documents/b.txt", "Later")
    soon(lambda: found("one", tag="later"), ["b.txt"])


def test_a_damaged_or_huge_file_costs_only_itself(files, client, found):
    files.add("Documents/broken.pdf", b"%PDF-1.7 nonsense")
    files.add("Documents/unknown.xyz", b"\0\1")
    with files.add("Documents/huge.txt").open("wb") as huge:
        huge.truncate(5_000_000_000)
    files.add("Documents/fine.txt", "quince")
    assert found("quince") == ["fine.txt"]
    for name in ("broken.pdf", "unknown.xyz", "huge.txt"):
        assert found(name.partition(".")[0]) == [name]
        result = client.call("apple_files_get_file", ref=f"files:Documents/{name}")
        assert "text" not in result
        assert name in result["degraded"][0]["reason"]


def test_iwork_files_give_their_text_and_not_their_members(samples, files, client, listed, found):
    credits = shutil.ignore_patterns("SOURCES.md", "LICENSE*")
    shutil.copytree(samples / "files", files.path("Documents"), dirs_exist_ok=True, ignore=credits)
    assert len(listed()) == 7
    assert "testPages2013.pages" in found('"A text box with text"')  # it has no Preview.pdf
    assert "testPages.pages" in found('"Some plain text to parse"')
    assert found('"A nice note"') == ["testKeynote2013.key"]
    assert found('"This is a subtitle"') == ["simple-oneslide.key"]
    assert found("YYY_1_2")[0] == "test-1.numbers"
    assert "test-7.numbers" in found("XXX_3_3")
    assert found('"Title Text"') == found("iwa") == []
    assert "text" not in client.call("apple_files_get_file", ref="files:Documents/testPagesPwdProtected.pages")


def test_a_denied_root_costs_only_itself(mac, files, client, found):
    files.add("Documents/a.txt", "quince")
    files.add("Desktop/b.txt", "quince")
    assert sorted(found("quince")) == ["a.txt", "b.txt"]
    with mac.denied(files.path("Desktop")):
        result = client.call("apple_search", query="quince")
        assert [hit["title"] for hit in result["items"]] == ["a.txt"]
        assert "denied access to the folder Desktop" in result["degraded"][0]["reason"]
    with mac.denied(mac.home):
        assert client.call("apple_files_diagnostics")["state"] == "denied"
    assert sorted(found("quince")) == ["a.txt", "b.txt"]


def test_a_missing_root_is_reported_and_joins_when_it_appears(mac, files, client, listed):
    mac.configure('[files]\nroots = ["~/Documents/", "~/Disk/Documents"]')
    assert "Disk/Documents" in client.call("apple_files_list_files")["degraded"][0]["reason"]
    files.add("Disk/Documents/a.txt")
    assert listed() == ["Documents in Disk/a.txt"]

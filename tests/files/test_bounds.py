"""What must stay out of reach, whether it is listed, searched for or asked for by a guessed ref."""

import os
import stat

import pytest

from pomona.api import ToolError
from pomona.core.call import Call
from pomona.core.call_context import CallContext

KEY = "-----BEGIN OPENSSH PRIVATE KEY-----\nquince\n"
LEFT_OUT = [".env", ".git/config", ".Trash/old.txt", "~$Report.docx", "id_ed25519", "site.PEM", "server.key", "deploy"]
LEFT_OUT += [
    "credentials.json",
    "app/node_modules/x/README.md",
    "app/env3/lib.txt",
    "app/vendor/x.txt",
    "app/debug.log",
]
LEFT_OUT += ["app/build/out.txt", "app/sub/local.txt", "app/SECRET.txt", "Tool.app/Contents/Info.txt"]


def unreachable(client, item_id):
    ref = f"files:{item_id}"
    errors = client.error("apple_files_get_file", ref=ref), client.error("apple_read_attachment", ref=f"{ref}#file")
    return not any("quince" in str(error) for error in errors)


def test_hidden_files_keys_ignored_files_and_dependencies(files, client, listed, found, flag):
    for name in LEFT_OUT:
        files.add(f"Documents/{name}", KEY if name in ("server.key", "deploy") else "quince")
    files.add("Documents/app/.gitignore", "*.log\n!keep.log\n!\n/build/\nsecret.txt\n")
    files.add("Documents/app/sub/.gitignore", "local.txt")
    flag(files.add("Documents/flagged.txt", "quince"), stat.UF_HIDDEN)
    kept = ["Vendor/invoice.txt", "app/go.mod", "app/keep.log", "app/local.txt", "app/sub/build/notes.txt"]
    for name in (*kept, "app/env3/pyvenv.cfg"):
        files.add(f"Documents/{name}")
    os.mkfifo(files.path("Documents/pipe.txt"))
    assert listed() == [f"Documents/{name}" for name in ("Tool.app", *kept)]
    assert found("quince") == []
    assert all(unreachable(client, f"Documents/{name}") for name in (*LEFT_OUT, "flagged.txt", "pipe.txt"))


def test_a_key_under_an_ordinary_name_is_not_read(files, client, found):
    files.add("Documents/backup.txt", KEY)
    assert found("quince") == []
    assert (
        "private key" in client.call("apple_files_get_file", ref="files:Documents/backup.txt")["degraded"][0]["reason"]
    )
    assert "private key" in client.error("apple_read_attachment", ref="files:Documents/backup.txt#file")["error"]


def test_no_link_or_guess_leads_out_of_a_root(mac, files, client, listed):
    secret = files.add("Private/tax.txt", "quince")
    files.add("Documents/sub/a.txt")
    files.path("Documents/link.txt").symlink_to(secret)
    files.path("Documents/folder").symlink_to(secret.parent)
    files.path("Documents/loop").symlink_to(files.path("Documents"))
    files.path("Documents/.stub.txt.icloud").symlink_to(secret)
    assert listed() == ["Documents/sub/a.txt"]
    guesses = ["link.txt", "folder/tax.txt", "stub.txt", "../Private/tax.txt", "sub/../../Private/tax.txt", "sub", ""]
    guesses += ["%2E%2E/Private/tax.txt", "sub%2F..%2F..%2FPrivate%2Ftax.txt", str(secret), "a\0b"]
    assert all(unreachable(client, f"Documents/{guess}") for guess in guesses)
    assert unreachable(client, "Private/tax.txt")
    for path in (str(secret), "~/Documents/../Private/tax.txt", secret.as_uri()):
        client.error("apple_files_get_file", ref=path)


@pytest.mark.parametrize("swapped", ["sub", "sub/tax.txt"])
def test_what_becomes_a_link_is_not_followed(files, client, found, swapped):
    files.add("Private/sub/tax.txt", "quince")
    files.add("Documents/sub/tax.txt", "harmless")
    assert found("harmless") == ["tax.txt"]
    files.path(f"Documents/{swapped}").rename(files.path("aside"))
    files.path(f"Documents/{swapped}").symlink_to(files.path(f"Private/{swapped}"))
    assert unreachable(client, "Documents/sub/tax.txt")
    assert found("quince") == []


@pytest.mark.parametrize("swapped", ["sub", "sub/tax.txt"])
def test_nor_is_a_link_that_appears_between_the_check_and_the_reading(mac, files, client, monkeypatch, swapped):
    files.add("Private/sub/tax.txt", "quince")
    files.add("Documents/sub/tax.txt", "harmless")
    source = mac.host.plugins["files"].surface.source
    attachment = source.attachment

    def then_swap(*ids):
        content = attachment(*ids)
        files.path(f"Documents/{swapped}").rename(files.path("aside"))
        files.path(f"Documents/{swapped}").symlink_to(files.path(f"Private/{swapped}"))
        return content

    monkeypatch.setattr(source, "attachment", then_swap)
    assert "could not be read" in client.error("apple_read_attachment", ref="files:Documents/sub/tax.txt#file")["error"]


def test_a_folder_in_two_roots_is_read_once_and_the_apps_stores_never(mac, files, listed):
    files.add("Documents/a.txt")
    files.add("Library/Mail/a.txt")
    files.path("Papers").symlink_to(files.path("Documents"))
    mac.configure('[files]\nroots = ["~", "~/Documents", "~/Papers"]')
    assert listed() == ["home/Documents/a.txt"]


@pytest.mark.parametrize("entry", ["Medical", "~/Documents/Medical/", "Documents/Medical"])
def test_an_excluded_folder_stays_hidden_as_it_grows_and_is_renamed(mac, files, client, listed, soon, entry):
    files.add("Documents/Medical/scan.txt", "quince")
    mac.configure(f'[files]\nexclude_folders = ["{entry}"]')
    assert listed() == []
    files.add("Documents/Medical/New/letter.txt", "quince")
    assert unreachable(client, "Documents/Medical/New/letter.txt")
    files.path("Documents/Medical").rename(files.path("Documents/Health"))
    files.add("Documents/later.txt")
    soon(listed, ["Documents/later.txt"])
    assert unreachable(client, "Documents/Health/scan.txt")
    assert "folders" not in client.call("apple_files_list_files", folder="Documents")


def test_an_allow_list_shows_nothing_around_it(mac, files, listed):
    files.add("Documents/Work/Deep/a.txt", "plan")
    files.add("Documents/b.txt", "plan quince")
    mac.client().index()
    client = mac.client(APPLE_FILES_FOLDERS="Documents/Work")
    assert listed(client) == ["Documents/Work/Deep/a.txt"]
    assert [hit["title"] for hit in client.call("apple_search", query="plan")["items"]] == ["a.txt"]
    assert unreachable(client, "Documents/b.txt")


def test_roots_are_never_wider_than_the_config_file_or_the_client_says(mac, files, listed):
    files.add("Documents/a.txt")
    files.add("Private/b.txt")
    mac.environ["APPLE_FILES_ROOTS"] = "~/Private"
    mac.configure('[files]\nroots = ["~/Documents"]')
    assert listed() == ["Documents/a.txt"]
    error = mac.client(APPLE_FILES_ROOTS="~/Private").error("apple_files_list_files")
    assert "APPLE_FILES_ROOTS" in error["error"]
    mac.configure('[files]\nroots = ["~/Documents/Work"]')
    assert "pomona stop" in mac.client().error("apple_files_list_files")["hint"]


def test_a_file_can_be_attached_only_if_the_user_allows_it(mac, files):
    def outgoing(file, **environ):
        session = mac.client(**environ).session
        return CallContext(Call(mac.host, session.policy, session.tools, None), "files").actions.outgoing_file(file)

    path, ref = files.add("Documents/tax.pdf", "quince"), "files:Documents/tax.pdf#file"
    for file in (ref, "files:Documents/tax.pdf", str(path), "~/Documents/tax.pdf"):
        with pytest.raises(ToolError):
            outgoing(file)
    assert outgoing(ref, APPLE_FILES_ALLOW_ATTACHING="1").path.read_text() == "quince"
    mac.configure("[files]\nallow_attaching = false")
    with pytest.raises(ToolError, match="may not be attached"):
        outgoing(ref, APPLE_FILES_ALLOW_ATTACHING="1")


def test_a_private_key_is_no_fault_of_the_plugin_and_leaves_searches_complete(files, client):
    files.add("Documents/server.txt", "-----BEGIN PRIVATE KEY-----\nokapi\n-----END PRIVATE KEY-----\n")
    client.index()
    result = client.call("apple_search", query="okapi")
    assert (result["items"], result.get("degraded")) == ([], None)
    refusal = client.error("apple_read_attachment", ref="files:Documents/server.txt#file")
    assert refusal["error"] == "'server.txt' is a private key."

from pathlib import Path

import pytest

from tests.writing import jotter

SAVE = "apple_jotter_save_attachment"


@pytest.mark.parametrize("name", ["../../evil.txt", "/etc/evil.txt", "..", ".zshrc", "a\0b\n.txt", "é" * 400 + ".pdf"])
def test_any_name_stays_a_visible_file_in_the_folder(mac, writer, name):
    jotter.save(mac.home, {"a": {"text": "x", "folder": "Work", "file": name}})
    path = Path(writer.call(SAVE, ref="jotter:a#1")["path"])
    assert path.parent == mac.home / "Downloads"
    assert not path.name.startswith(".")
    assert path.read_bytes() == b"attached bytes"


@pytest.mark.parametrize("directory", ["..", "/tmp", "link", "link/deeper", "a\0"])
def test_no_directory_leads_outside(mac, writer, directory):
    (mac.home / "Downloads").mkdir()
    (mac.home / "Downloads/link").symlink_to(mac.home)
    assert "not inside" in writer.error(SAVE, ref="jotter:a#1", directory=directory)["error"]


def test_nothing_is_overwritten_unasked_and_a_link_is_not_followed(mac, writer):
    precious = mac.home / "precious"
    precious.write_bytes(b"keep")
    (mac.home / "Downloads").mkdir()
    (mac.home / "Downloads/plan.txt").symlink_to(precious)
    assert "exists" in writer.error(SAVE, ref="jotter:a#1")["error"]
    assert Path(writer.call(SAVE, ref="jotter:a#1", overwrite=True)["path"]).read_bytes() == b"attached bytes"
    assert precious.read_bytes() == b"keep"


def test_a_dry_run_saves_nothing(mac, writer):
    writer.call(SAVE, ref="jotter:a#1", dry_run=True)
    assert not (mac.home / "Downloads").exists()


def test_a_client_cannot_leave_the_config_files_folder(mac, connect):
    mac.configure(f'[jotter]\nattachment_dir = "{mac.home}/Saved"')
    saved = connect(APPLE_JOTTER_ATTACHMENT_DIR=str(mac.home)).call(SAVE, ref="jotter:a#1")
    assert Path(saved["path"]).parent == mac.home / "Saved"


def test_scope_bounds_attachments_in_both_directions(connect):
    outsider = connect(APPLE_JOTTER_FOLDERS="Home")
    assert "Nothing has the ref" in outsider.error(SAVE, ref="jotter:a#1")["error"]
    assert "Nothing has the ref" in outsider.error("apple_jotter_send", to="x", file="jotter:a#1")["error"]


def test_only_the_outbox_or_a_ref_can_be_attached_and_the_approval_names_it(mac, writer):
    secret, outbox = mac.home / "id_rsa", mac.data_dir / "outbox"
    secret.write_bytes(b"secret")
    outbox.mkdir()
    (outbox / "shortcut").symlink_to(secret)
    (outbox / "report.pdf").write_bytes(b"report")
    writer.answer = True
    for file in (str(secret), "../../home/id_rsa", "shortcut"):
        assert "outbox" in writer.error("apple_jotter_send", to="x", file=file, confirm=True)["error"]
    for file in ("report.pdf", "jotter:a#1"):
        writer.call("apple_jotter_send", to="x", file=file, confirm=True)
    assert "report.pdf (6 bytes, from the outbox)" in writer.questions[0]
    assert "plan.txt" in writer.questions[1]

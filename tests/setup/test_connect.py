import json
import shlex
import sys
from pathlib import Path

import pytest

from pomona.cli.installing import connect_client
from pomona.setup import SetupError
from pomona.setup.clients import EDITED, ClientFile, client_name, command_to_paste, server_entry
from tests.real_host import run

THEIRS = {"theme": "dunkel ☾", "mcpServers": {"other": {"command": "other", "env": {"KEY": "secret"}}}}


@pytest.fixture
def cursor(mac):
    file = ClientFile.of("cursor")
    file.path.parent.mkdir()
    return file


@pytest.mark.parametrize("client", EDITED)
def test_a_new_file_is_private_and_holds_only_us(mac, client):
    file = ClientFile.of(client)
    file.change(remove=False)
    assert json.loads(file.path.read_bytes()) == {"mcpServers": {"pomona": server_entry()}}
    assert file.path.stat().st_mode & 0o777 == 0o600
    assert file.state == "connected"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_connecting_and_removing_leave_the_rest_and_a_backup(cursor, encoding):
    original = json.dumps(THEIRS, ensure_ascii=False).encode(encoding)
    cursor.path.write_bytes(original)
    cursor.path.chmod(0o640)
    cursor.change(remove=False)
    assert [backup.read_bytes() for backup in cursor.path.parent.glob("*.backup")] == [original]
    assert cursor.change(remove=False)["changed"] is False
    cursor.change(remove=True)
    assert json.loads(cursor.path.read_bytes()) == THEIRS
    assert cursor.path.stat().st_mode & 0o777 == 0o640


def test_the_users_own_limits_on_our_entry_are_kept(cursor):
    old = {"command": "/old/pomona", "args": ["serve", "--surfaces", "notes"], "env": {"APPLE_NOTES_ACCOUNTS": "Work"}}
    cursor.path.write_text(json.dumps({"mcpServers": {"pomona": old}}), encoding="utf-8")
    cursor.change(remove=False)
    entry = json.loads(cursor.path.read_bytes())["mcpServers"]["pomona"]
    assert (entry["command"], entry["args"][-3:], entry["env"]) == (server_entry()["command"], old["args"], old["env"])


def test_a_linked_file_stays_a_link(mac, cursor):
    (mac.home / "dotfile.json").write_text("{}", encoding="utf-8")
    cursor.path.symlink_to(mac.home / "dotfile.json")
    cursor.change(remove=False)
    assert cursor.path.is_symlink()
    assert cursor.state == "connected"


@pytest.mark.parametrize(
    "content",
    [
        "{// mine\n}",
        '{"a": 1,}',
        "[]",
        '{"mcpServers": []}',
        '{"a": 1, "a": 2}',
        '{"mcpServers": {"pomona": {"url": "x"}}}',
    ],
)
@pytest.mark.parametrize("remove", [False, True])
def test_a_file_that_cannot_be_merged_is_left_alone(cursor, content, remove):
    cursor.path.write_text(content, encoding="utf-8")
    with pytest.raises(SetupError, match="left alone"):
        cursor.change(remove=remove)
    assert [path.read_text(encoding="utf-8") for path in cursor.path.parent.iterdir()] == [content]


def test_removing_from_a_client_that_is_not_there_makes_no_file(mac):
    assert ClientFile.of("windsurf").change(remove=True)["changed"] is False
    assert list(mac.home.iterdir()) == []


def test_pasted_commands_are_at_user_scope_and_survive_the_shell(mac):
    entry = server_entry()
    claude = shlex.split(command_to_paste(client_name("Claude Code"), remove=False))
    assert claude == ["claude", "mcp", "add", "--scope", "user", "pomona", "--", entry["command"], *entry["args"]]
    assert json.loads(shlex.split(command_to_paste(client_name("VS Code"), remove=False))[2])["args"] == entry["args"]


@pytest.mark.parametrize(
    ("client", "program"),
    [("claude-desktop", str(Path(sys.executable).resolve())), ("cursor", "Cursor"), ("vscode", "Visual Studio Code")],
)
def test_connecting_names_the_program_to_grant(mac, client, program):
    finished = run(mac, "connect", client)
    assert f"Full Disk Access to {program}." in finished.stdout + finished.stderr


def test_a_client_with_a_tool_limit_gets_the_compact_list_unless_the_user_chose(mac, cursor, capsys):
    connect_client("lm-studio")
    connect_client("cursor")
    assert (ClientFile.of("lm-studio").tools, cursor.tools) == (None, "compact")
    run(mac, "connect", "cursor", "--tools", "all")
    connect_client("cursor")
    assert cursor.tools == "all"
    capsys.readouterr()
    connect_client("vscode")
    assert json.loads(shlex.split(capsys.readouterr().out)[2])["env"] == {"POMONA_TOOLS": "compact"}


def test_the_command_lists_without_a_client_and_names_the_valid_ones(mac, cursor):
    assert json.loads(run(mac, "connect", "--json").stdout)["cursor"] == "not connected"
    unknown = run(mac, "connect", "emacs")
    assert (unknown.returncode, "windsurf" in unknown.stderr) == (1, True)

"""examples/pomona-markdown, as its author would test it and as a user would install it."""

import asyncio
import json
import re
import sysconfig
import venv

import httpx2
import mcp
import pytest

from pomona.testing import check_plugin
from scripts.manifests import ROOT
from tests import real_host
from tests.real_host import environ_of, run, web_app

EXAMPLE = ROOT / "examples/pomona-markdown"
CREATE = "apple_markdown_create_file"
UV = ROOT / ".tools/bin/uv"


@pytest.fixture
def files(mac):
    folder = mac.home / "Documents/Markdown/Garden"
    folder.mkdir(parents=True)
    (folder / "Quince.md").write_text("# Quince\n\nPrune the quince in February.", encoding="utf-8")


@pytest.fixture
def python(tmp_path, monkeypatch):
    """An environment of its own that sees this one's packages, so that installing leaves no trace here."""
    venv.create(tmp_path / "venv", symlinks=True)
    [site] = (tmp_path / "venv/lib").glob("*/site-packages")
    (site / "pomona.pth").write_text(
        f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})", encoding="utf-8"
    )
    python = str(tmp_path / "venv/bin/python")
    monkeypatch.setattr(real_host, "POMONA", [python, "-P", "-m", "pomona"])
    if UV.exists():
        monkeypatch.setenv("UV", str(UV))
    return python


def test_it_is_short_and_keeps_the_contract(mac, files, monkeypatch):
    assert len((EXAMPLE / "pomona_markdown/__init__.py").read_bytes().splitlines()) < 100
    monkeypatch.syspath_prepend(EXAMPLE)
    mac.add_plugin("markdown", "pomona_markdown")
    check_plugin(mac, "markdown")


@pytest.fixture
def writer(mac, files, monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLE)
    mac.add_plugin("markdown", "pomona_markdown")
    return mac.client(APPLE_MARKDOWN_ALLOW_WRITES="1")


def in_folder(mac):
    root = mac.home / "Documents/Markdown"
    return {str(file.relative_to(root)): file.read_text(encoding="utf-8") for file in root.rglob("*") if file.is_file()}


def test_its_write_is_gated_planned_made_listed_and_undone(mac, writer):
    before, request = in_folder(mac), {"title": "Mispel, süß", "text": "Pick after frost.", "folder": "garden"}
    mac.client().error(CREATE, **request)
    assert writer.call(CREATE, **request, dry_run=True)["would"] == {"create": "Garden/Mispel, süß.md"}
    assert in_folder(mac) == before

    made = writer.call(CREATE, **request)
    assert in_folder(mac) == before | {"Garden/Mispel, süß.md": "Pick after frost."}
    assert writer.call("apple_get", refs=[made["ref"]])["items"][0]["text"] == "Pick after frost."
    assert "Mispel, süß" in str(writer.call("apple_undo")["items"])

    assert writer.call("apple_undo", id=made["undo_id"], confirm=True)["status"] == "undone"
    assert in_folder(mac) == before


def test_its_undo_leaves_an_edited_file_alone(mac, writer):
    made = writer.call(CREATE, title="Pears", text="Conference")
    (mac.home / "Documents/Markdown/Pears.md").write_text("Conference, Comice", encoding="utf-8")
    assert "changed since" in writer.error("apple_undo", id=made["undo_id"], confirm=True)["error"]
    assert in_folder(mac)["Pears.md"] == "Conference, Comice"


def test_its_write_replaces_nothing_and_stays_within_the_folder_and_the_scope(mac, writer):
    before = in_folder(mac)
    assert "exists already" in writer.error(CREATE, title="Quince", text="x", folder="Garden")["error"]
    for title in ("Garden/Plum", ".hidden", " ", "long" * 70):
        assert "cannot name a file" in writer.error(CREATE, title=title, text="x")["error"]
    gardener = mac.client(APPLE_MARKDOWN_ALLOW_WRITES="1", APPLE_MARKDOWN_FOLDERS="Garden")
    assert "top folder" in gardener.error(CREATE, title="Plum", text="x")["error"]
    assert in_folder(mac) == before
    assert not writer.call("apple_undo")["items"]


def test_the_tutorial_quotes_the_example():
    section = (ROOT / "docs/plugins.md").read_text(encoding="utf-8").split("## A write with undo")[1].split("\n## ")[0]
    source = (EXAMPLE / "pomona_markdown/writes.py").read_text(encoding="utf-8")
    quoted = [line for block in re.findall(r"```python(.*?)```", section, re.DOTALL) for line in block.splitlines()]
    assert quoted
    assert not [line for line in quoted if line.strip() not in source]


def test_once_installed_it_takes_part_everywhere(mac, files, python):
    def plugins(finished):
        assert finished.returncode == 0, finished.stderr
        return [plugin["name"] for plugin in json.loads(finished.stdout)["plugins"]]

    async def over_mcp():
        server = mcp.StdioServerParameters(command=python, args=["-m", "pomona", "serve"], env=environ_of(mac))
        async with mcp.Client(server) as client:
            await client.call_tool("apple_index", {"surfaces": ["markdown"]})
            timeline = await client.call_tool("apple_timeline", {"query": "quince"})
            skill = await client.read_resource("skill://markdown-files/SKILL.md")
            return json.loads(timeline.content[0].text), skill.contents[0].text

    assert "markdown" in plugins(run(mac, "plugins", "install", str(EXAMPLE), "--json"))
    timeline, skill = asyncio.run(over_mcp())
    assert [item["ref"] for item in timeline["items"]] == ["markdown:Garden/Quince.md"]
    assert "apple_search" in skill
    assert json.loads(run(mac, "doctor", "--json").stdout)["surfaces"]["markdown"]["state"] == "readable"
    with web_app(mac) as served:
        found = httpx2.get(
            f"{served['url']}api/search", params={"q": "prune", "token": served["token"]}, trust_env=False
        )
        assert [hit["title"] for hit in found.json()["items"]] == ["Quince"]
    assert "markdown" not in plugins(run(mac, "plugins", "remove", "markdown", "--json"))
    assert "no third-party plugin" in run(mac, "plugins", "remove", "notes").stderr

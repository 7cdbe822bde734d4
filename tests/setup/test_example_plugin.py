"""examples/pomona-markdown, as its author would test it and as a user would install it."""

import asyncio
import json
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

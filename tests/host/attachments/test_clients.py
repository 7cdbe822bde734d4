"""A picture reaches each kind of client of a real host."""

import base64
import io
import json
import sys
from pathlib import Path

import httpx2
import mcp
import pytest
from PIL import Image

from pomona.langchain import get_tools
from pomona.testing import SampleMac
from pomona_mail.testing import Attached, MailBuilder
from tests.host.attachments.made import saved
from tests.real_host import environ_of, run, web_app

READ = "apple_read_attachment"


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    with SampleMac(tmp_path_factory.mktemp("pictures"), ["mail"], POMONA_SURFACES="mail") as mac:
        with MailBuilder(mac.home) as mail:
            ref = mail.add_message(
                "Roof", "See", attachments=[Attached("a.png", saved(Image.new("L", (40, 30)), "PNG"))]
            )
        [file] = mac.client().call("apple_mail_list_attachments", ref=ref)["items"]
        mac.restart()
        with web_app(mac) as served:
            yield mac, {"ref": file["ref"]}, served


def size(encoded):
    return Image.open(io.BytesIO(base64.b64decode(encoded))).size


@pytest.mark.anyio
async def test_mcp_gets_image_content_also_through_a_gateway(host):
    mac, arguments, _ = host
    environ = environ_of(mac, POMONA_TOOLS="compact")
    server = mcp.StdioServerParameters(command=sys.executable, args=["-m", "pomona", "serve"], env=environ)
    async with mcp.Client(server) as client:
        text, image = (await client.call_tool("apple_call_read", {"tool": READ, "arguments": arguments})).content
    assert (json.loads(text.text)["format"], image.mime_type, size(image.data)) == ("image", "image/jpeg", (40, 30))


def test_the_command_line_saves_it(host, tmp_path):
    mac, arguments, _ = host
    result = json.loads(run(mac, "call", READ, json.dumps(arguments), "--pictures", str(tmp_path / "new")).stdout)
    assert size(base64.b64encode(Path(result["picture_files"][0]).read_bytes())) == (40, 30)


def test_langchain_gets_content_blocks(host):
    mac, arguments, _ = host
    [tool] = [each for each in get_tools(environ_of(mac)) if each.name == READ]
    message = tool.invoke({"type": "tool_call", "id": "1", "name": READ, "args": arguments})
    assert size(message.content[1]["base64"]) == (40, 30)


def test_the_web_route_gives_a_data_url(host):
    _, arguments, served = host
    url = f"{served['url'].rstrip('/')}/api/call/{READ}"
    answer = httpx2.post(url, json=arguments, params={"token": served["token"]}, timeout=60, trust_env=False)
    assert size(answer.json()["picture_urls"][0].removeprefix("data:image/jpeg;base64,")) == (40, 30)

import psutil

from pomona.relay.link import MAX_MESSAGE_BYTES
from tests.host.processes import RealMac

HUGE_BYTES = 100_000_000


def test_a_100_mb_query_is_refused_without_being_held_and_the_relay_lives_on(tmp_path):
    with RealMac(tmp_path) as mac, mac.wire() as wire:
        host, piece = mac.pid, b"rye " * 250_000
        wire.write(b'{"jsonrpc":"2.0","method":"tools/call","params":{"name":"apple_search","arguments":{"query":"')
        for _ in range(HUGE_BYTES // len(piece)):
            wire.write(piece)
        wire.write(b'"}},"id":"last"}\n')  # where the TypeScript SDK puts the id
        answer = wire.answer()
        assert answer["id"] == "last"
        assert f"larger than {MAX_MESSAGE_BYTES >> 20} MB" in answer["error"]["message"]
        assert psutil.Process(wire.process.pid).memory_info().rss < HUGE_BYTES

        refusal = wire.call("apple_search", query="rye " * 2_000_000)  # within the relay's limit, past the tool's
        assert "characters" in refusal["error"]
        assert len(str(refusal)) < 1000
        assert wire.call("apple_get", refs=[mac.bread])["items"]
        assert mac.pid == host

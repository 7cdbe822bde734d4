"""No read tool shows what a setting excludes, whatever it is asked. A new tool is tried without being listed here."""

import json
import random
from datetime import UTC, datetime, timedelta

import pytest

from pomona_safari.testing import BookmarksBuilder
from tests.host.processes import wait_until
from tests.resilience import private
from tests.resilience.apps import EVERY_APP, SOAK
from tests.resilience.private import ACCOUNT, FOLDER, PERSON, RULES, SECRET

RANDOM_CALLS_A_TOOL = 2 * SOAK
REFS_A_TOOL = 8 * SOAK
START_JOBS = ("apple_index", "apple_watch")
SHOW_NO_CONTENT = (
    *("diagnostics", "apple_index", "apple_index_health", "apple_check_changes", "apple_skill", "apple_vote"),
    *("apple_dismiss_loop", "find_availability", "mail_count_messages", "writing_samples", "list_reading_list"),
)


@pytest.fixture
def mac(mac, embedded):
    mac.environ["POMONA_RERANK_MODEL"] = "none"
    mac.enable("files", "photos", "voice_memos")
    return mac


def app_of(tool):
    return next((name for name in EVERY_APP if tool.startswith(f"apple_{name}_")), None)


def strings_under(value, keys, inside=False):
    if isinstance(value, dict):
        return [each for key, inner in value.items() for each in strings_under(inner, keys, key.endswith(keys))]
    if isinstance(value, list):
        return [each for inner in value for each in strings_under(inner, keys, inside)]
    return [value] if inside and isinstance(value, str) else []


class Prober:
    """Makes up calls from the tools' schemas, and from the refs and ids that an unrestricted client is shown."""

    def __init__(self, client, open_refs, secret_refs):
        self.tools = {name: tool.schema for name, tool in client.session.tools.items() if name not in START_JOBS}
        days = [f"{datetime.now(UTC) + timedelta(days=offset):%Y-%m-%d}" for offset in (-7, 0, 7)]
        people = [PERSON, "Zqexwife Lee", "Zqexwife", "Ann", "ann@example.com", "+14155550199"]
        folders = [FOLDER, "Projects", "nowhere"]
        self.values = {
            **dict.fromkeys(["query", "body", "subject", "contains"], ("walrus", "zqfiles", "zqwi", "zqawa", "Harbor")),
            **dict.fromkeys(["title", "entity", "tag"], ("Walrus", "Harbor Trust", "Walrus zqfile", "Harbor Trust z")),
            **dict.fromkeys(["person", "sender", "recipient"], people),
            **dict.fromkeys(["folder", "mailbox", "calendar", "list", "group", "chat", "album"], folders),
            **dict.fromkeys(["account", "profile"], (ACCOUNT, "Work", "nobody")),
            "handles": [[PERSON, "ann@example.com"]],
            "surfaces": [[name] for name in EVERY_APP],
            "after": days[:2],
            "before": days[2:],
            "date": days,
            "duration_minutes": [30],
            "limit": [1, 3, 50],
            "around": [5],
            "category": ["code", "machines", "humans"],
            "topic": [1, 2],
        }
        self.secret_refs = list(secret_refs)
        self.refs = [*open_refs, *secret_refs]
        self.values |= {"ref": self.refs, "id": self.refs, "refs": [secret_refs]}
        self.shown = {json.dumps(call): client.session.call(*call).payload for call in self.plain_calls()}
        """What the unrestricted client got from each plain call."""
        seen = list(self.shown.values())
        seen += [client.call("apple_get", refs=[ref]) for ref in secret_refs[::2]]  # those with attachments
        harvest = [each for each in dict.fromkeys(strings_under(seen, ("ref", "id"))) if each not in self.refs]
        self.secret_refs += [ref for ref in harvest if ref.partition("#")[0] in secret_refs]
        self.refs += harvest
        for name in ("folder", "account"):
            self.values[name] = [*self.values[name], *harvest[:: len(harvest) // 5]]
        self.values["chat"] = folders + [ref for ref in harvest if ref.startswith("messages:chat")]
        self.values["between"] = [[first, second] for first in open_refs[::5] for second in self.refs[::7]]

    def plain_calls(self):
        """Each tool with no more than it needs, with a query, and with each value of its choices."""
        for tool, schema in self.tools.items():
            properties = schema["properties"]
            needed = {name: self.choices(tool, name)[0] for name in schema.get("required", ())}
            needed |= {"after": self.values["after"][0]} if "after" in properties else {}
            yield tool, needed
            for name, described in properties.items():
                for value in described.get("enum") or (["walrus"] if name == "query" else []):
                    yield tool, needed | {name: value}

    def calls_by_ref(self, chance):
        for tool, schema in self.tools.items():
            if "ref" in schema["properties"]:
                refs = [ref for ref in self.secret_refs if ref in self.choices(tool, "ref")]
                refs = [ref for ref in refs if "#" in ref] if tool == "apple_read_attachment" else refs
                yield from ((tool, {"ref": ref}) for ref in chance.sample(refs, min(len(refs), REFS_A_TOOL)))

    def random_calls(self, chance):
        for tool, schema in self.tools.items():
            optional = [name for name in schema["properties"] if self.choices(tool, name)]
            for _ in range(RANDOM_CALLS_A_TOOL if optional else 0):
                names = [
                    *schema.get("required", ()),
                    *chance.sample(optional, min(len(optional), chance.randint(1, 3))),
                ]
                yield tool, {name: chance.choice(self.choices(tool, name)) for name in names}

    def choices(self, tool, name):
        described, app = self.tools[tool]["properties"][name], app_of(tool)
        if name == "ref" and app:
            return [ref for ref in self.refs if ref.startswith(app)]
        return described.get("enum") or ([True] if described.get("type") == "boolean" else self.values.get(name, []))

    def secrets_in(self, payload, arguments):
        """But for those that the call itself named, which an answer may repeat."""
        shown, asked = json.dumps(payload), json.dumps(arguments)
        words = {word.lower() for word in SECRET.findall(shown)} - {word.lower() for word in SECRET.findall(asked)}
        return words | {ref for ref in self.secret_refs if f'"{ref}"' in shown and ref not in asked}


def restrict(mac, who, rules):
    if who == "config":
        mac.configure(private.as_config(rules))
    return mac.client(**private.as_environ(rules) if who == "client" else {})


def test_no_tool_ref_or_cursor_shows_what_is_excluded_though_another_client_has_indexed_it(mac, client):
    open_refs = private.write_open_items(mac.home)
    client.index()
    since = {"cursor": client.call("apple_changes")["next_cursor"], "limit": 100}
    client.call("apple_watch", query="zqfiled", surfaces=["notes"])
    secret_refs = private.write_secrets(mac)
    client.index()
    wait_until(lambda: client.call("apple_watch")["items"][0]["state"] == "fired")
    prober = Prober(client, open_refs, secret_refs)
    chance = random.Random(0)
    calls = [*prober.plain_calls(), *prober.calls_by_ref(chance), *prober.random_calls(chance)]
    calls += [("apple_changes", since), ("apple_watch", {})]
    calls += [("apple_call_read", {"tool": "apple_get", "arguments": {"refs": secret_refs[::4]}})]
    telling = {}
    for tool, arguments in calls:  # it grows, by the calls that continue the unrestricted client's lists
        payload = prober.shown.get(json.dumps([tool, arguments])) or client.session.call(tool, arguments).payload
        assert "failed unexpectedly" not in payload.get("error", ""), (tool, arguments)
        if prober.secrets_in(payload, arguments):
            telling.setdefault(tool, arguments)
        if "cursor" not in arguments and payload.get("next_cursor"):
            calls.append((tool, arguments | {"cursor": payload["next_cursor"]}))
    assert {tool for tool, _ in calls if not tool.endswith(SHOW_NO_CONTENT)} - telling.keys() == set()

    settings = [(who, rules) for who in ("client", "config") for rules in RULES]
    trials = dict.fromkeys(settings, calls)
    if SOAK == 1:  # two settings share the calls between them, and both get one of each tool that showed a secret
        trials = {settings[0]: [*telling.items(), *calls[::2]], settings[-1]: [*telling.items(), *calls[1::2]]}
    for (who, rules), share in trials.items():
        narrow, leaks = restrict(mac, who, rules), []
        for tool, arguments in share:
            payload = narrow.session.call(tool, arguments).payload
            assert "failed unexpectedly" not in payload.get("error", ""), (tool, arguments)
            if found := prober.secrets_in(payload, arguments):
                leaks.append((tool, arguments, found))
        assert leaks == [], (who, rules)
        assert len(narrow.call("apple_search", query="walrus budget", surfaces=["mail"])["items"]) == 4


def test_no_count_or_list_of_a_client_changes_when_excluded_items_arrive(mac, client):
    open_refs = private.write_open_items(mac.home)
    BookmarksBuilder(mac.home)
    narrow = restrict(mac, "client", "exclusions")
    client.index()
    calls = [call for call in Prober(client, open_refs, open_refs[:1]).plain_calls() if app_of(call[0])]
    calls += [("apple_check_changes", {}), ("apple_index_health", {}), ("apple_list_entities", {})]
    calls += [(f"apple_{name}", {}) for name in ("catch_up", "open_loops", "upcoming")]
    calls += [("apple_person", {"person": name}) for name in ("ann@example.com", "Lee", PERSON)]

    def answers():
        unsteady = (
            "score",
            "settings_that_match_nothing",
            "bytes_on_disk",
            "job",
            "edition",
            "stores",
            "range",
            "messages_since",
            "degraded",
        )
        text = json.dumps([narrow.session.call(*call).payload for call in calls])
        return json.loads(text, object_hook=lambda each: {key: each[key] for key in each if key not in unsteady})

    mac.app("safari").open()
    before = answers()
    private.write_secrets(mac)
    client.index()
    for call, old, new in zip(calls, before, answers(), strict=True):
        assert new == old, call

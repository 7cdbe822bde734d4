"""An agent does as prompts and skills say, so each argument that they name must be one that the tool takes."""

import json
import re

import pytest
from jsonschema import Draft202012Validator

from scripts.manifests import ROOT

TOOL = r"\bapple_[a-z0-9_]*[a-z0-9]\b"
MENTION = re.compile(rf"(?P<tool>{TOOL})|`(?!apple_)(?P<name>[a-z][a-z_]*)(?:: (?P<value>[^`]+))?`")
# Texts also speak of results and values. A name is an argument after one of these verbs, or once a tool is named...
GIVING = re.compile(r"\b(?:pass|give|add|set|narrow by) (?:an? |the )?$", re.IGNORECASE)
# ...unless the words before it make it a result's key or an argument's value.
NO_ARGUMENT = re.compile(r"\b(?:has no|is|its|both|while|result's|marked) $|^(?:- )?From |` takes |words: ")


def statements(text):
    """Each row of a table, without the request or symptom in its first cell, and each sentence of the rest."""
    for block in re.split(r"\n(?=\n|\||- |\d\. )", text):
        line = " ".join(block.split())
        yield from [line.split("|", 2)[2]] if line.startswith("|") else re.split(r"(?<=\.) (?=[A-Z`])", line)


def named_arguments(text):
    """`(tools, argument, value)`: the tools that the statement names, or else all that the text does."""
    tools = everywhere = re.findall(TOOL, text)
    for statement in statements(text):
        named = re.findall(TOOL, statement)
        same = "the same" in statement.lower()[:12]
        tools = named or (tools if same else everywhere)
        in_call = same
        for mention in MENTION.finditer(statement):
            before = statement[: mention.start()]
            in_call = in_call or bool(mention["tool"])
            if mention["name"] and (GIVING.search(before) or (in_call and not NO_ARGUMENT.search(before))):
                yield tools, mention["name"], mention["value"]


def accepts(schema, name, value):
    if name not in schema["properties"]:
        return False
    try:
        given = json.loads(value or "")
    except ValueError:  # no value, or a sketch of one
        return True
    return Draft202012Validator(schema).evolve(schema=schema["properties"][name]).is_valid(given)


@pytest.fixture
def mistakes(mac):
    tools = mac.host.tools
    return lambda text: [
        (name, value, named if len(named) < 4 else "any")
        for named, name, value in named_arguments(text)
        if not any(accepts(tools[tool].schema, name, value) for tool in named if tool in tools)
    ]


def test_the_check_finds_a_wrong_name_a_wrong_tool_and_a_wrong_value(mistakes):
    assert mistakes("Call apple_bridges with the topic as `a`.")
    assert mistakes("Call apple_search with `query`. Then call apple_bridges with `query`.")
    assert mistakes("| Notes | `apple_search` with `query` |\n| Links | the same with `between` |")
    assert mistakes('| Notes | `apple_search` with `surfaces: "notes"` |')
    assert mistakes("Call `apple_search`. For more, pass `page`.")
    assert not mistakes('Call `apple_search` with `surfaces: ["notes"]`; if it has no `items`, say so.')


def test_prompts_name_only_arguments_that_their_tools_take(mac, mistakes):
    prompts = [prompt for plugin in mac.host.plugins.values() for prompt in plugin.prompts]
    assert any(name == "between" for prompt in prompts for _, name, _ in named_arguments(prompt.template))
    assert not {prompt.name: wrong for prompt in prompts if (wrong := mistakes(prompt.template))}


def test_skills_name_only_arguments_that_their_tools_take(mistakes):
    skills = {path.parent.name: path.read_text(encoding="utf-8") for path in ROOT.glob("skills/*/SKILL.md")}
    assert all(any(named_arguments(text)) for text in skills.values())
    assert not [(name, wrong) for name, text in skills.items() for wrong in mistakes(text)]

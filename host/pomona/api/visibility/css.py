"""The little of CSS that decides whether text can be seen. tinycss2 parses it; this gives it a meaning."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import tinycss2
from tinycss2.color4 import parse_color
from tinycss2.serializer import serialize_string_value

Colour = tuple[float, float, float, float]
"""Red, green, blue and alpha, from 0 to 1."""
Declaration = tuple[str, Any, bool]
"""A property, its value (None if it cannot be worked out), and whether it is `!important`."""

WHITE: Colour = (1, 1, 1, 1)
BLACK: Colour = (0, 0, 0, 1)
CLEAR: Colour = (0, 0, 0, 0)
FONT_PX = 16
WINDOW_PX = 800
MAX_NESTING = 5

_PX = {"px": 1, "pt": 4 / 3, "pc": 16, "in": 96, "cm": 37.8, "mm": 3.78, "q": 0.95, "rem": FONT_PX}
_PX |= dict.fromkeys(("vw", "vh", "vmin", "vmax"), WINDOW_PX / 100)
_EMS = {"em": 1, "ex": 0.5, "ch": 0.5}
_SIZE_NAME = re.compile(r"(?:x+-)?(?:small|large)|medium|initial")
_DISPLAY = re.compile(r"none|block|contents|flex|grid|list-item|initial|inherit|unset|(?:inline|table|flow|-webkit-).*")
_SYSTEM_COLOURS = {"canvas": WHITE, "window": WHITE, "field": WHITE, "canvastext": BLACK, "windowtext": BLACK}
_HEX = re.compile(r"[0-9a-f]{6}|[0-9a-f]{3}")
_KEYWORDS = {"visibility", "position", "float", "content-visibility", "background-clip", "text-shadow", "text-stroke"}
_LENGTHS = {"height", "max-height", "min-height", "width", "max-width", "min-width", "text-indent", "padding-bottom"}
_LENGTHS |= {"left", "right", "top", "bottom", "margin-left", "margin-top"}
_EFFECTS = {"transform", "filter", "clip", "clip-path"}
_NESTS = re.compile(r"""["'(\[{\\]|/\*""")
_WIDTH_QUERY = re.compile(r"(min|max)-(?:device-)?width:(\d+(?:\.\d+)?)(px|r?em)?")
_TRUE_OF_A_MAC = re.compile(
    r"(?:only)?(?:screen|all)|-webkit-min-device-pixel-ratio:[012].*|prefers-color-scheme:light"
)


class Rule(NamedTuple):
    specificity: tuple[int, int, int]
    selector: str
    subject: str
    """An `#id`, `.class` or tag that every match has, in lower case; or `*`."""
    declarations: tuple[Declaration, ...]


@lru_cache(maxsize=4096)
def inline(style: str) -> tuple[Declaration, ...]:
    """What a `style` attribute says."""
    if ";" in style and not _NESTS.search(style):  # single declarations recur, so the cache has most of them
        return tuple(each for piece in style.split(";") for each in inline(piece))
    return _declarations(style)


@lru_cache(maxsize=64)
def sheet(css: str) -> tuple[Rule, ...]:
    """The rules that apply in a window on a Mac, in their order."""
    return tuple(_rules(tinycss2.parse_stylesheet(css, skip_comments=True, skip_whitespace=True), MAX_NESTING))


def selector(attribute: str, value: str, operator: str = "=") -> str:
    """For the elements whose attribute has this value, in any case."""
    return f'[{attribute}{operator}"{serialize_string_value(value)}" i]'


def applies(media: str) -> bool:
    """Whether a media query holds in a window on a Mac, in light mode."""
    for query in media.lower().split(","):
        query = query.strip()
        terms = [re.sub(r"[\s()]", "", term) for term in re.split(r"\band\b", query.removeprefix("not "))]
        if all(map(_holds, terms)) != query.startswith("not "):
            return True
    return False


@lru_cache(maxsize=1024)
def colour(text: str) -> Colour | None:
    """A colour as CSS or an attribute spells it. None if it is not known."""
    text = text.strip().lower()
    parsed = parse_color(f"#{text}" if _HEX.fullmatch(text) else text)
    if parsed is None or isinstance(parsed, str):
        return _SYSTEM_COLOURS.get(text)
    first, second, third = (
        each or 0 for each in (parsed.to("srgb") if parsed.space in ("hsl", "hwb") else parsed).coordinates
    )
    if parsed.space.endswith(("lab", "lch")):  # the library does not convert these, but a grey needs no conversion
        if second or (third and parsed.space.endswith("lab")):
            return None if parsed.alpha else CLEAR
        first = second = third = first if parsed.space.startswith("ok") else first / 100
    red, green, blue = (min(max(each, 0), 1) for each in (first, second, third))
    return red, green, blue, parsed.alpha


def _holds(term: str) -> bool:
    if width := _WIDTH_QUERY.fullmatch(term):
        px = float(width[2]) * (1 if width[3] == "px" else FONT_PX)
        return px <= WINDOW_PX if width[1] == "min" else px >= WINDOW_PX
    return not term or bool(_TRUE_OF_A_MAC.fullmatch(term))


def _rules(nodes: Iterable[Any], depth: int) -> Iterator[Rule]:
    for node in nodes:
        if node.type == "qualified-rule" and (declarations := _declarations(node.content)):
            selectors: list[list[Any]] = [[]]
            for token in node.prelude:
                if token == ",":
                    selectors.append([])
                else:
                    selectors[-1].append(token)
            yield from (Rule(_specificity(each), _text(each), _subject(each), declarations) for each in selectors)
        elif node.type == "at-rule" and node.content and depth:
            kind, condition = node.lower_at_keyword, _text(node.prelude)
            if applies(condition) if kind == "media" else kind in ("supports", "layer") and condition[:3] != "not":
                yield from _rules(tinycss2.parse_rule_list(node.content), depth - 1)


def _subject(tokens: list[Any]) -> str:
    subject, ended = "*", False
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.type == "whitespace" or token in (">", "+", "~"):
            ended = True
            continue
        if ended:
            subject, ended = "*", False
        if token.type == "hash":
            subject = f"#{token.value}"
        elif token.type == "ident" and before != ":":
            subject = f".{token.value}" if before == "." else token.value
    return subject.lower()


def _specificity(tokens: list[Any]) -> tuple[int, int, int]:
    classes = sum(token in (".", ":") or token.type == "[] block" for token in tokens)
    pairs = zip([None, *tokens], tokens, strict=False)
    tags = sum(token.type == "ident" and before not in (".", ":") for before, token in pairs)
    return sum(token.type == "hash" for token in tokens), classes, tags


def _text(tokens: Iterable[Any]) -> str:
    try:
        return str(tinycss2.serialize(tokens)).strip()
    except (RecursionError, TypeError):  # brackets without end, or a token that is an error
        return ""


def _declarations(source: Any) -> tuple[Declaration, ...]:
    return tuple(
        (name, value, each.important)
        for each in tinycss2.parse_declaration_list(source, skip_comments=True, skip_whitespace=True)
        if each.type == "declaration"
        for name, value in _meaning(each.lower_name.removeprefix("-webkit-"), _significant(each.value))
    )


def _significant(tokens: Iterable[Any]) -> list[Any]:
    return [token for token in tokens if token.type not in ("whitespace", "comment") and token != ","]


def _meaning(name: str, tokens: list[Any]) -> Iterator[tuple[str, Any]]:
    """Nothing for a property that does not matter, or a value that a browser would pass over."""
    if not tokens:
        return
    first = tokens[0]
    word = first.lower_value if first.type == "ident" else ""
    if name in _KEYWORDS or (name == "display" and _DISPLAY.fullmatch(word)):
        yield name, word
    elif name in _LENGTHS:
        yield name, _px(first)
    elif name in ("color", "text-fill-color"):
        if word in ("inherit", "unset", "currentcolor"):
            yield name, "inherit"
        elif (found := BLACK if word == "initial" else colour(_text(tokens))) or first.type == "function":
            yield name, found
    elif name in ("background", "background-color", "background-image"):
        yield from _background(name, tokens)
    elif name in ("font", "font-size"):
        yield from _font_size(tokens, shorthand=name == "font")
    elif name == "opacity":
        yield name, _fraction(first)
    elif name in ("overflow", "overflow-x", "overflow-y"):
        yield from ((f"overflow-{axis}", word) for axis in "xy" if name in ("overflow", f"overflow-{axis}"))
    elif name in ("margin", "padding") and len(tokens) <= 4:
        top, _, bottom, left = tokens + tokens[1:2] if len(tokens) == 3 else (tokens * 4)[:4]
        yield from {f"{name}-top": _px(top), f"{name}-bottom": _px(bottom), f"{name}-left": _px(left)}.items()
    elif name in _EFFECTS:
        yield name, any(_erases(token) for token in tokens if token.type == "function")


def _background(name: str, tokens: list[Any]) -> Iterator[tuple[str, Any]]:
    colours = [found for token in tokens if (found := colour(_text([token])))]
    # A picture, a gradient or a variable: there is no telling what lies behind the text.
    unknown = any(token.type in ("url", "function") and not colour(_text([token])) for token in tokens)
    if name != "background-color":
        yield "background-image", unknown
    if name != "background-image":
        own = _text(tokens).lower() == "currentcolor"
        yield "background-color", "currentcolor" if own else colours[-1] if colours else None if unknown else CLEAR


def _font_size(tokens: list[Any], shorthand: bool) -> Iterator[tuple[str, tuple[float, float]]]:
    """As a multiple of the parent's size, plus pixels."""
    for token in tokens:
        word = token.lower_value if token.type == "ident" else ""
        if token.type == "percentage" and token.value >= 0:
            size = (token.value / 100, 0.0)
        elif token.type == "dimension" and token.lower_unit in _EMS and token.value >= 0:
            size = (token.value * _EMS[token.lower_unit], 0)
        elif (px := _px(token)) is not None and px >= 0 and not (shorthand and px and token.type == "number"):
            size = (0, px)
        elif token.type == "function" or _SIZE_NAME.fullmatch(word):
            size = (0, FONT_PX)
        elif word in ("inherit", "unset"):
            size = (1, 0)
        else:
            continue
        yield "font-size", size
        return


def _px(token: Any) -> float | None:
    if token.type == "dimension":
        unit = _PX.get(token.lower_unit) or _EMS.get(token.lower_unit, 0) * FONT_PX
        return float(token.value * unit) if unit else None
    if token.type == "percentage":  # of something unknown, so only nothing and a great deal can be told
        return float(token.value) if not token.value or abs(token.value) >= WINDOW_PX else None
    return float(token.value) if token.type == "number" else None


def _fraction(token: Any) -> float:
    return float(token.value / 100 if token.type == "percentage" else token.value if token.type == "number" else 1)


def _erases(function: Any) -> bool:
    """Whether a transform, filter or clip leaves nothing to see."""
    name, values = function.lower_name, _significant(function.arguments)
    sizes = [px for px in map(_px, values) if px is not None]
    if name in ("scale", "scalex", "scaley", "opacity"):
        return any(abs(_fraction(each)) <= 0.05 for each in values)
    if name.startswith("translate"):
        return any(px < -WINDOW_PX for px in sizes)
    if name == "rect" and len(sizes) == 4:
        return sizes[2] - sizes[0] <= 1 or sizes[1] - sizes[3] <= 1
    if name == "inset":
        return len(values) == 1 and values[0].type == "percentage" and values[0].value >= 50
    return name == "circle" and bool(values) and _px(values[0]) == 0

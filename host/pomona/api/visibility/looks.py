"""How an element looks, given its parent's look and its own style. Where that is in doubt, its text is seen."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from pomona.api.visibility import css
from pomona.api.visibility.css import BLACK, CLEAR, FONT_PX, WHITE, Colour, Declaration

MAX_UNREADABLE_PX = 3
MAX_UNSEEN_OPACITY = 0.05
# In the channel that differs most: #eee on white is not seen, and #ddd is.
MAX_UNSEEN_DIFFERENCE = 0.07
OFF_SCREEN_PX = 500
FAR_AWAY_PX = 5000
MAX_COLOUR_PAIRS = 5000
LINK_BLUE: Colour = (0, 0, 0.93, 1)
YELLOW: Colour = (1, 1, 0, 1)

_INLINE = {"span", "a", "b", "i", "u", "s", "em", "strong", "font", "small", "big", "code", "label", "sub", "sup"}
_TABLE = {"table", "thead", "tbody", "tfoot", "tr", "td", "th"}


class Page(NamedTuple):
    quirks: bool
    """It has no doctype, so a table may start afresh with the body's colour and size."""
    has_pictures: bool
    link: Colour | None


class Look(NamedTuple):
    """What an element hands down to its text and its children. A colour that is not known is None."""

    inks: tuple[Colour | None, ...] = (BLACK,)
    """The colours that the text may have."""
    body_ink: Colour | None = BLACK
    paper: Colour | None = WHITE
    size: float = FONT_PX
    opacity: float = 1
    invisible: bool = False
    indented_away: bool = False
    outlined: bool = False
    seen: bool = True


class Palette:
    """Every colour that a page gives to text, and to what lies behind it."""

    def __init__(self, declarations: Iterable[Declaration]) -> None:
        self._inks, self._papers = {BLACK, LINK_BLUE}, {WHITE, YELLOW}
        self._is_known = True
        for name, value, _ in declarations:
            if name == "background-color" and value is not None and value != CLEAR:
                self._is_known &= value != "currentcolor" and value[3] >= 1
                self._papers.add(value)
            elif name in ("color", "text-fill-color") and value not in (None, "inherit"):
                self._inks.add(value)
        self._is_known &= len(self._inks) * len(self._papers) <= MAX_COLOUR_PAIRS
        self._verdicts: dict[tuple[str, Any], bool] = {}

    def may_hide(self, declarations: Iterable[Declaration]) -> bool:
        """False if text with these is seen, whatever other styles it meets of which this is false too."""
        return any(
            value is not None and _may_hide(name, value) and self._may_blend(name, value)
            for name, value, _ in declarations
        )

    def _may_blend(self, name: str, value: Any) -> bool:
        """A colour hides nothing unless the page has another one like it."""
        if not self._is_known or name not in ("color", "text-fill-color", "background-color"):
            return True
        if (name, value) not in self._verdicts:
            inks, papers = (self._inks, {value}) if name == "background-color" else ({value}, self._papers)
            self._verdicts[name, value] = not all(_stands_out(ink, paper, 1) for ink in inks for paper in papers)
        return self._verdicts[name, value]


def _may_hide(name: str, value: Any) -> bool:
    """False if it leaves text dark, on a light ground and in its place."""
    if name in ("color", "text-fill-color"):
        return bool(value != "inherit" and (value[3] < 0.8 or min(value[:3]) > 0.62))
    if name == "background-color":
        return bool(value == "currentcolor" or (value[3] > 0 and min(value[:3]) < 0.75))
    if name == "font-size":
        return bool(value[0] < 1 and value[1] <= MAX_UNREADABLE_PX)
    if name == "opacity":
        return bool(value < 1)
    if name in ("left", "right", "top", "bottom", "margin-left", "margin-top", "text-indent"):
        return bool(abs(value) >= OFF_SCREEN_PX)
    if name in ("height", "max-height", "width", "max-width"):
        return bool(value <= MAX_UNREADABLE_PX)
    if name in ("transform", "filter", "clip", "clip-path"):
        return bool(value)
    return name in ("display", "visibility", "content-visibility") and value in ("none", "hidden", "collapse")


@lru_cache(maxsize=4096)
def look_of(
    parent: Look, tag: str, attributes: tuple[tuple[str, str], ...], rules: tuple[Declaration, ...], page: Page
) -> Look | None:
    """None if nothing inside the element can be seen."""
    given = dict(attributes)
    style = _implied(tag, given, page)
    declarations = (*rules, *css.inline(given.get("style", "")))
    style.update({name: value for name, value, _ in declarations})
    style.update({name: value for name, value, important in declarations if important})
    opacity = parent.opacity * min(style.get("opacity", 1), 1)
    if opacity <= MAX_UNSEEN_OPACITY or _is_gone(tag, style):
        return None
    inks, size, paper = parent.inks, parent.size, parent.paper
    if tag == "table" and page.quirks:
        inks, size = tuple({*inks, parent.body_ink}), max(size, FONT_PX)
    if (ink := style.get("text-fill-color", style.get("color", "inherit"))) != "inherit":
        inks = (ink,)
    times, plus = style.get("font-size", (1, 0))
    size = size * times + plus
    lifted = style.get("position") in ("absolute", "fixed") or (style.get("margin-top") or 0) < -FONT_PX
    if lifted and page.has_pictures:  # it may lie on one
        paper = None
    fill = style.get("background-color", CLEAR)
    paper = None if style.get("background-image") else _over(inks[0] if fill == "currentcolor" else fill, paper)
    visibility = style.get("visibility")
    invisible = visibility in ("hidden", "collapse") or (parent.invisible and visibility not in ("visible", "initial"))
    indented_away = parent.indented_away
    if "text-indent" in style and _is_box(tag, style):
        indented_away = (style["text-indent"] or 0) <= -OFF_SCREEN_PX
    outlined = parent.outlined or style.get("background-clip") == "text"
    outlined = outlined or any(style.get(name, "none") != "none" for name in ("text-shadow", "text-stroke"))
    stands_out = outlined or any(_stands_out(each, paper, opacity) for each in inks)
    seen = stands_out and size > MAX_UNREADABLE_PX and not invisible and not indented_away
    body_ink = inks[0] if tag == "body" else parent.body_ink
    return Look(inks, body_ink, paper, size, opacity, invisible, indented_away, outlined, seen)


def _implied(tag: str, given: Mapping[str, str], page: Page) -> dict[str, Any]:
    """The style that a tag and its attributes stand for. Any CSS overrules it."""
    style: dict[str, Any] = {}
    if "hidden" in given or (tag == "dialog" and "open" not in given):
        style["display"] = "none"
    if tag == "a" and "href" in given:
        style["color"] = page.link
    elif tag == "mark":
        style |= {"color": BLACK, "background-color": YELLOW}
    elif tag == "font" and given.get("size"):
        style["font-size"] = (0, FONT_PX)
    if ink := given.get("color") if tag == "font" else given.get("text") if tag == "body" else None:
        style["color"] = css.colour(ink)
    if tag in _TABLE or tag in ("body", "marquee"):
        style["background-image"] = bool(given.get("background"))
        if given.get("bgcolor"):
            style["background-color"] = css.colour(given["bgcolor"])
    return style


def _is_box(tag: str, style: Mapping[str, Any]) -> bool:
    """Sizes mean nothing to a piece of a line."""
    lifted = style.get("position") in ("absolute", "fixed") or style.get("float") in ("left", "right")
    return lifted or style.get("display", "inline" if tag in _INLINE else "block") != "inline"


def _is_gone(tag: str, style: Mapping[str, Any]) -> bool:
    def px(name: str) -> float:
        return style.get(name) or 0

    def is_flat(side: str) -> bool:
        sizes = [size for name in (side, f"max-{side}") if (size := style.get(name)) is not None and size >= 0]
        return bool(sizes) and max(min(sizes), px(f"min-{side}")) <= MAX_UNREADABLE_PX

    if style.get("display") == "none" or style.get("content-visibility") == "hidden":
        return True
    position = style.get("position")
    if style.get("filter") or style.get("clip-path") or (style.get("clip") and position in ("absolute", "fixed")):
        return True
    if position in ("absolute", "fixed", "relative") and (
        min(px("left"), px("top")) <= -OFF_SCREEN_PX
        or max(abs(px(side)) for side in ("left", "top", "right", "bottom")) >= FAR_AWAY_PX
    ):
        return True
    if min(px("margin-left"), px("margin-top")) < -css.WINDOW_PX:
        return True
    if not _is_box(tag, style):
        return False
    if style.get("transform"):
        return True
    clips = any(style.get(f"overflow-{axis}") in ("hidden", "clip", "auto", "scroll") for axis in "xy")
    grows = style.get("display", "table" if tag in _TABLE else "").startswith("table") or tag in ("html", "body")
    padded = style.get("padding-bottom", 0) is None or px("padding-bottom") > MAX_UNREADABLE_PX
    return clips and not grows and (is_flat("width") or (is_flat("height") and not padded))


def _over(top: Colour | None, below: Colour | None) -> Colour | None:
    if top is None or top[3] >= 1:
        return top
    if below is None:
        return None
    red, green, blue = (upper * top[3] + lower * (1 - top[3]) for upper, lower in zip(top[:3], below[:3], strict=True))
    return red, green, blue, 1


def _stands_out(ink: Colour | None, paper: Colour | None, opacity: float) -> bool:
    if ink is None or paper is None:
        return ink is None or ink[3] * opacity > MAX_UNSEEN_OPACITY
    difference = max(abs(one - other) for one, other in zip(ink[:3], paper[:3], strict=True))
    return difference * ink[3] * opacity > MAX_UNSEEN_DIFFERENCE

"""A cell's value as Excel's number format shows it, with English names and separators.

A date whose order depends on the reader's region is given as ISO, and a fraction as a decimal.
"""

from __future__ import annotations

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|General|AM/PM|A/P|E[+-]0+|y+|m+|d+|h+|s+|.', re.IGNORECASE | re.DOTALL)
_DIGITS = ("0", "#", "?")
_REGIONAL_DATES = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd hh:mm"}
_CONDITION = re.compile(r"\[[<>=]")
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)
_DAY_ZERO = date(1899, 12, 30)


def shown(value: object, code: str | None) -> str:
    code = code or "General"
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(Decimal(f"{value:.15g}"), code)
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        sign = "-" if value < timedelta() else ""
        return f"{sign}{minutes // 60}:{minutes % 60:02}" + (f":{seconds:02}" if "s" in code.lower() else "")
    if isinstance(value, time):
        value = datetime.combine(_DAY_ZERO, value)
    if isinstance(value, datetime) and code != "General":
        return _moment(value + timedelta(milliseconds=500), _sections(_REGIONAL_DATES.get(code, code))[0])
    return "" if value is None else str(value)


@lru_cache(maxsize=1000)
def _sections(code: str) -> list[list[str]]:
    """The tokens for positive numbers, negative ones, and zero."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _literal(token: str) -> str:
    if token.startswith("["):  # a colour, or a currency with its region: [$€-407]
        return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
    if len(token) > 1 and token[0] in '"\\_*':
        return {'"': token[1:-1], "\\": token[1:]}.get(token[0], "")
    return token


def _number(value: Decimal, code: str) -> str:
    sections = _sections(code)
    chosen = 1 if value < 0 and len(sections) > 1 else 2 if value == 0 and len(sections) > 2 else 0
    tokens, plain = sections[chosen], f"{value:f}"
    if _CONDITION.search(code) or "/" in tokens or "@" in tokens:
        return plain
    sign, value = "-" if value < 0 and chosen == 0 else "", abs(value) * 100 ** tokens.count("%")
    places = [at for at, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        return sign + "".join(f"{value:f}" if each.lower() == "general" else _literal(each) for each in tokens)
    point = tokens.index(".") if "." in tokens else len(tokens)
    whole, decimals = [at for at in places if at < point], [at for at in places if at > point]
    if any(each[:2].upper() in ("E+", "E-") for each in tokens):
        return f"{sign}{float(value):.{len(decimals)}E}"
    commas = [at for at, token in enumerate(tokens) if token == "," and at > places[0]]
    value /= 1000 ** sum(at > places[-1] for at in commas)
    digits, _, fraction = f"{_ROUNDING.quantize(value, Decimal(1).scaleb(-len(decimals))):f}".partition(".")
    sign = sign if (digits + fraction).strip("0") else ""
    digits = digits.lstrip("0").zfill(sum(tokens[at] == "0" for at in whole))
    fraction = fraction.rstrip("0").ljust(sum(tokens[at] == "0" for at in decimals), "0")
    out = ["" if at in places or at in commas else _literal(token) for at, token in enumerate(tokens)]
    for at, digit in zip(decimals, fraction, strict=False):
        out[at] = digit
    if not fraction and point < len(out):
        out[point] = ""
    if digits and any(at < places[-1] for at in commas):
        digits = f"{int(digits):,}"
    else:
        for at in reversed(whole[1:]):  # there may be literals between them, as in a telephone number
            out[at], digits = digits[-1:], digits[:-1]
    first = whole[0] if whole else point
    out[first] = digits + out[first]
    return sign + "".join(out).strip()


def _moment(value: datetime, tokens: list[str]) -> str:
    lowered = [token.lower() for token in tokens]
    units = {at: token[0] for at, token in enumerate(lowered) if token[0] in "ymdhs"}
    twelve_hours = "am/pm" in lowered or "a/p" in lowered
    hour = (value.hour - 1) % 12 + 1 if twelve_hours else value.hour
    out = list(map(_literal, tokens))
    order = ["", *units.values(), ""]
    for place, (at, unit) in enumerate(units.items(), 1):
        width = len(tokens[at])
        if unit == "y":
            out[at] = f"{value:%Y}" if width > 2 else f"{value:%y}"
        elif width > 2 and unit in "md":
            out[at] = value.strftime({"m": ("%b", "%B"), "d": ("%a", "%A")}[unit][width > 3])
        else:
            month_or_minute = value.minute if order[place - 1] == "h" or order[place + 1] == "s" else value.month
            out[at] = f"{ {'m': month_or_minute, 'd': value.day, 'h': hour, 's': value.second}[unit]:0{width}}"
    for at, token in enumerate(lowered):
        if token in ("am/pm", "a/p"):
            out[at] = "AM" if value.hour < 12 else "PM"
        elif token == "0":  # parts of a second are rounded away, with their point
            out[at - 1] = out[at - 1].removesuffix(".")
            out[at] = ""
    return "".join(out)

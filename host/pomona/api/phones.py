"""Numbers that reach the same phone."""

from __future__ import annotations

import re
from collections.abc import Iterable

# What comes before the digit that may be left out, that digit, and what follows it.
_OPTIONAL_DIGITS = [
    (re.compile(rf"({before})({digit}?)({after})"), digit)
    for before, digit, after in (
        (r"\+54", "9", r"[1-3]\d{9}"),  # Argentina's mark of a mobile
        (r"\+52", "1", r"[2-9]\d{9}"),  # Mexico's, until 2019
        (r"\+55\d\d", "9", r"[6-9]\d{7}"),  # Brazil's ninth digit. Eight digits from 2 to 5 on are a landline
    )
]


def handle_forms(handles: Iterable[str]) -> frozenset[str]:
    """These normalised handles, and the other way to write each mobile number of Argentina, Mexico or Brazil.

    Use them to match. Send only to a handle that the app or the user gave.
    """
    forms = set(handles)
    for handle in [each for each in forms if each.startswith("+5")]:
        for pattern, digit in _OPTIONAL_DIGITS:
            if match := pattern.fullmatch(handle):
                forms.add(match[1] + ("" if match[2] else digit) + match[3])
    return frozenset(forms)

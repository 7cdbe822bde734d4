"""Checking an answer's `[n]` against the evidence that it was given."""

from __future__ import annotations

import re
from dataclasses import dataclass

# Not four digits: "[2026]" is a year.
_SPAN = r"\d{1,3}(?: ?[-–] ?\d{1,3})?"
_CITATION = re.compile(rf"[\[【]\^? ?({_SPAN}(?: ?[,;，、] ?{_SPAN})*) ?[\]】]")
INVENTED_MARK = "[?]"


@dataclass(frozen=True)
class Citations:
    used: list[int]
    invented: list[int]
    unused: list[int]


def checked(answer: str, sources: int) -> tuple[str, Citations]:
    """The answer with each citation as `[n]`, or as `[?]` if there is no such source."""
    valid = set(range(1, sources + 1))
    cited: set[int] = set()

    def rewrite(citation: re.Match[str]) -> str:
        numbers: list[int] = []
        for span in re.findall(_SPAN, citation[1]):
            ends = [int(number) for number in re.findall(r"\d+", span)]
            numbers += sorted({*ends, *valid.intersection(range(ends[0], ends[-1]))})
        cited.update(numbers)
        return "".join(dict.fromkeys(f"[{number}]" if number in valid else INVENTED_MARK for number in numbers))

    text = _CITATION.sub(rewrite, answer)
    return text, Citations(sorted(cited & valid), sorted(cited - valid), sorted(valid - cited))

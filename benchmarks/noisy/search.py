"""How well `apple_search` does on the noisy Mac. A field that a result lacks is reported as not there."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import mean
from typing import Any, TypeVar

from benchmarks.corpora import FOLDER, Corpus, ndcg
from benchmarks.harness import Agent, report
from benchmarks.noisy.background import SETS
from benchmarks.noisy.cases import HALVES

MEASURES = ("planted", "absent", "answered", "size", "ndcg", "categories")
MACHINES = {"newsletter", "transaction", "notification", "code"}
HUMANS = {"person", "stranger", "list"}
FIRST_HITS = 3
REFS_A_CALL = 20

T = TypeVar("T")


def share(outcomes: Iterable[bool]) -> str:
    counted = list(outcomes)
    return f"{mean(counted):.1%} ({sum(counted)} of {len(counted)})" if counted else "no cases"


def refs_of(result: dict[str, Any]) -> list[str]:
    return [hit["ref"] for hit in result["items"]]


def marked_low(results: Sequence[dict[str, Any]]) -> str:
    if not any("confidence" in result for result in results):
        return "results have no `confidence`"
    return share(result.get("confidence") == "low" for result in results)


@dataclass
class Trial:
    """Each of `MEASURES` is a method. A half takes every other public query; `every` thins those, never the planted."""

    agent: Agent
    manifest: dict[str, Any]
    half: str
    every: int = 1
    rerank: bool = False
    show: bool = False
    _results: dict[str, dict[str, Any]] = field(default_factory=dict)

    async def planted(self) -> None:
        found = []
        for case in self.manifest[self.half]["request"]:
            result = await self._search(case["query"])
            found.append(not set(case["refs"]).isdisjoint(refs_of(result)[:FIRST_HITS]))
            if not found[-1]:
                wanted = [each["text"] for each in case["story"] if each["ref"] in case["refs"]]
                self._miss(f"{case['query']}\n  wanted {wanted}", result)
        report("Planted answers in the first three (>= 85%)", share(found))

    async def absent(self) -> None:
        rows = (FOLDER / "zh-en-xquad" / "queries.jsonl").read_bytes().splitlines()
        for name, queries in {
            "xquad": self._sample([json.loads(row)["metadata"]["en"] for row in rows]),
            "near misses": [case["query"] for case in self.manifest[self.half]["absent"]],
        }.items():
            results = [await self._search(query) for query in queries]
            for query, result in zip(queries, results, strict=True):
                if result.get("confidence") == "high":
                    self._miss(f"absent, but high: {query}", result)
            report(f"Absent marked low, {name} (>= {95 if self.rerank else 80}%)", marked_low(results))

    async def answered(self) -> None:
        """A question counts as answered if its answer is on the Mac. The second figure is where search found it."""
        asked = {name: self._judged(name) for name in SETS}
        asked["planted"] = [(case["query"], set(case["refs"])) for case in self.manifest[self.half]["request"]]
        everything, found = [], []
        for name, questions in asked.items():
            results = [await self._search(query) for query, _ in questions]
            for (query, answers), result in zip(questions, results, strict=True):
                if answers.intersection(refs_of(await self._search(query, limit=10))):
                    found.append(result)
                    if result.get("confidence") == "low":
                        self._miss(f"answered, but low: {query}", result)
            everything += results
            report(f"Answered marked low, {name}", marked_low(results))
        report("Answered marked low, all (<= 5%)", marked_low(everything))
        report("... of those with an answer in the first ten", marked_low(found))

    async def size(self) -> None:
        sizes, in_ten, in_default = [], [], []
        for name in SETS:
            for query, answers in self._judged(name):
                default, ten = await self._search(query), await self._search(query, limit=10)
                sizes.append(len(json.dumps(default, ensure_ascii=False, separators=(",", ":"))))
                in_default.append(not answers.isdisjoint(refs_of(default)))
                in_ten.append(not answers.isdisjoint(refs_of(ten)))
        report("Mean characters of a default result (<= 4,800)", f"{mean(sizes):,.0f} ({len(sizes)} queries)")
        report("Queries with an answer: limit=10, default", f"{mean(in_ten):.3f}, {mean(in_default):.3f}")
        report("... lost (<= 0.015)", f"{mean(in_ten) - mean(in_default):.3f}")

    async def ndcg(self) -> None:
        for name, app in SETS.items():
            questions = self._judged(name)
            scores = [
                mean([ndcg(refs_of(await self._search(text, limit=10, **only)), refs) for text, refs in questions])
                for only in ({}, {"surfaces": [app]})
            ]
            figures = f"{scores[0]:.3f}, {scores[1]:.3f}: {scores[0] - scores[1]:+.3f} ({len(questions)} queries)"
            report(f"nDCG@10, {name}: all apps, its app (>= -0.01)", figures)

    async def categories(self) -> None:
        mail, texts = (self.manifest["categories"][app] for app in ("mail", "messages"))
        groups = {
            "Machine, mail-raw/bulk (>= 80%)": (self.manifest["mail_raw"]["bulk"], MACHINES),
            "Machine, generated mail (>= 97%)": ([ref for ref in mail if mail[ref] in MACHINES], MACHINES),
            "Machine, generated texts": (list(texts), MACHINES),
            "People, aeslc (>= 98%)": (list(self.manifest["sets"]["mail-aeslc"]), HUMANS),
            "People, mail-raw/lists": (self.manifest["mail_raw"]["lists"], HUMANS),
            "Stranger, cold sales mail": ([ref for ref in mail if mail[ref] == "stranger"], {"stranger"}),
        }
        exact, truths = [], mail | texts
        for name, (refs, right) in groups.items():
            items = await self._read(self._sample(refs))
            if not any("category" in item for item in items):
                report(name, "items have no `category`")
                continue
            report(name, share(item.get("category") in right for item in items))
            exact += [item.get("category") == truths[item["ref"]] for item in items if item["ref"] in truths]
            for item in items:
                if item.get("category") not in right:
                    self._miss(f"{name}, but {item.get('category')}", {"items": [item]})
        report("The very category, all generated", share(exact))

    def _sample(self, values: Sequence[T]) -> Sequence[T]:
        return values[HALVES.index(self.half) :: 2][:: self.every]

    def _judged(self, name: str) -> list[tuple[str, set[str]]]:
        corpus = Corpus.load(name)
        refs = {document: ref for ref, document in self.manifest["sets"][name].items()}
        queries = self._sample(list(corpus.queries.items()))
        return [(text, {refs[document] for document in corpus.relevant[key]}) for key, text in queries]

    async def _search(self, query: str, **arguments: object) -> dict[str, Any]:
        key = repr((query, arguments))
        if key not in self._results:
            result = await self.agent.call("apple_search", query=query, rerank=self.rerank, **arguments)
            for gap in result.get("degraded", ()):
                if gap["capability"] == "rerank" and "script" not in gap["reason"]:  # Chinese is never reranked
                    raise SystemExit(gap["reason"])
            self._results[key] = result
        return self._results[key]

    async def _read(self, refs: Sequence[str]) -> list[dict[str, Any]]:
        items, waiting = [], list(refs)
        while waiting:
            result = await self.agent.call("apple_get", refs=waiting[:REFS_A_CALL])
            if result.get("errors"):
                raise SystemExit(f"The manifest does not match the Mac: {result['errors'][0]}")
            items += result["items"]
            waiting = result.get("unread_refs", []) + waiting[REFS_A_CALL:]
        return items

    def _miss(self, heading: str, result: dict[str, Any]) -> None:
        if self.show and self.half == "tune":
            print(f"- {heading}")
            for hit in result["items"][:FIRST_HITS]:
                print("    " + json.dumps({**hit, "ref": hit["ref"].partition(":")[0]}, ensure_ascii=False)[:320])

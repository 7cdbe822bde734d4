"""One search, from a `Query` to its hits, and what the caller should know about the index behind them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from heapq import merge
from itertools import chain, islice

from pomona.api import (
    Category,
    Degraded,
    Hit,
    NotFoundError,
    Query,
    Ranking,
    ToolError,
    UnavailableError,
    attachment_ref,
    fold,
    make_ref,
    one_line,
    split_ref,
)
from pomona.api.search import DOUBTFUL_HITS, MAX_QUERY_CHARS
from pomona.index.chunking import CHUNK_BYTES, cleaned, embedding_text
from pomona.index.embedder import Model
from pomona.index.embedding import embedded_share
from pomona.index.filters import TAGS_ONLY, Filter
from pomona.index.indexer import PAUSED
from pomona.index.items import Item, Passage
from pomona.index.labelling import admits
from pomona.index.storage import Parts
from pomona.search.caller import Caller
from pomona.search.conversation import SELF_CONTAINED_BYTES, Conversations
from pomona.search.gathering import Meaning
from pomona.search.hits import Hits, place_name
from pomona.search.judgement import JUDGED_HITS, Judgement, missing_words
from pomona.search.keywords import Keywords, Sought, weigh
from pomona.search.literal import containing, with_phrases
from pomona.search.moments import moment_in
from pomona.search.parsing import Parsed, parse
from pomona.search.ranking import Scored, identity
from pomona.search.reranking import CrossEncoder, reranked
from pomona.search.retrieval import MAX_POOL, Retrieval
from pomona.search.similar import Folding, copies_of
from pomona.search.snippets import heart, occurrences, snippet
from pomona.search.targets import Target, targets

CATCH_UP_SECONDS = 0.5
"""Enough to take in an edit."""
FIRST_PASS_PATIENCE = 6
"""The search that sets off a small library's first pass waits this many times as long, rather than find nothing."""
REWRITE_SECONDS = 0.05
RANKING_ATTEMPTS = 2
MODEL_LOAD_SECONDS = 5
MAX_NAME_WORDS = 20
MAX_RANKED_RESULTS = MAX_POOL // 4


class Search:
    def __init__(self, call: Caller, query: Query) -> None:
        if max(len(query.text), len(query.literal)) > MAX_QUERY_CHARS:
            raise ToolError(f"The query is longer than {MAX_QUERY_CHARS} characters.", "Search for a part of it.")
        self._call = call
        self._query = query
        self.also_searched: dict[str, str] = {}
        """After `ranking`: the word that each misspelt one was taken for."""
        self._indexer = call.indexer
        self._parsed = parse(query.text, call.apps, call.now)
        self._is_ranked = bool(query.text.strip()) and not self._parsed.only_asks_for_newest
        # It is embedded on another core while the stores are checked. A model that is not loaded yet starts to.
        self._meaning = self._meaning_by(self._indexer.embedder.model()) if self._is_ranked else None
        self._person = call.person(query.person) if query.person else None
        self._sender = call.person(query.sender) if query.sender else None
        views, all_readable = call.views(query.surfaces)
        found = targets(views, query, partial(place_name, call), call.degrade, all_readable=all_readable)
        self.targets = {target.view.name: target for target in found}
        self._literal = fold(query.literal)
        if query.literal and not self._literal:
            raise ToolError("The text to find has no visible character.", "Give at least one.")
        self._hits = Hits(call, self.targets, self._literal)
        views = [target.view for target in self.targets.values()]
        if views:
            new = self._indexer.request(views)
            self._indexer.wait_for_keywords(new, CATCH_UP_SECONDS)
            small = [view for view in new if self._indexer.in_small_first_pass(view)]
            self._indexer.wait_for_keywords(small, CATCH_UP_SECONDS * (FIRST_PASS_PATIENCE - 1))
        self._generation = self._indexer.storage.generation
        self._lagging = {view.name for view in views if not self._indexer.is_current(view)}

    @property
    def _behind(self) -> Collection[str]:
        """The surfaces that the index may have wrong: all, if it was purged since this search began."""
        return self._lagging if self._generation == self._indexer.storage.generation else self.targets.keys()

    def ranking(self, limit: int, offset: int) -> Ranking:
        if not self.targets:
            return Ranking([])
        with self._indexer.storage.use() as parts:
            model = None
            if self._is_ranked and embedded_share(parts, self._indexer.embedder.space, list(self.targets))[0]:
                model = self._indexer.embedder.model(MODEL_LOAD_SECONDS)
            self.report_completeness(parts, by_meaning=self._is_ranked, model_missing=model is None)
            if self._is_ranked:
                meaning = (self._meaning or self._meaning_by(model)) if model else None
                return self._between_rewrites(parts, partial(self._ranked, parts, meaning, limit, offset))
            items = (item for item in self.in_date_order(parts) if self.still_true(parts, item))
            page = list(islice(items, offset, offset + limit))
            self._hits.learn_names(page)
            return Ranking([self._hits.dated(parts, item) for item in page])

    def ids(self) -> list[str]:
        if not self.targets:
            return []
        with self._indexer.storage.use() as parts:
            self.report_completeness(parts, by_meaning=False)
            return [item.key for item in self.in_date_order(parts, copies_once=False)]

    def filters(self, parts: Parts) -> list[Filter]:
        people = self._person, self._sender
        filters = [target.filter(parts.catalogue, self._query, *people) for target in self.targets.values()]
        if self._query.similar_to:
            filters = list(self._only_copies(parts, filters, self._query.similar_to))
        return [where for where in filters if not where.impossible]

    def _only_copies(self, parts: Parts, filters: Iterable[Filter], ref: str) -> Iterator[Filter]:
        app, key = split_ref(ref)
        for where in filters:
            if self.targets[where.surface].view.app == app:
                whole = self._unfiltered(where.surface)
                for item in parts.catalogue.scan(whole.filter(parts.catalogue, Query(ids=[key]), None)):
                    if self._is_true(parts, item, whole):
                        yield _only(where, copies_of(parts.catalogue, item, where))
                        return
        raise NotFoundError(ref)

    def _unfiltered(self, surface: str) -> Target:
        view = self.targets[surface].view
        return Target(view, view.scope.select(None, None, include_hidden=self._query.include_hidden), None)

    def in_date_order(self, parts: Parts, *, copies_once: bool = True) -> Iterator[Item]:
        query = self._query

        def position(item: Item) -> float:
            occurrence = self.targets[item.surface].occurrence(item)
            date = occurrence.date.timestamp() if occurrence else item.date
            return float("-inf") if date is None else date

        streams: list[Iterable[Item]] = []
        narrowed = len(self.targets) == 1 or query.literal or query.person or query.folder or query.ids is not None
        totals = {} if narrowed else parts.catalogue.totals()
        for where in self.filters(parts):
            if where.surface in totals and totals[where.surface].tags_only:
                where.forbidden |= parts.catalogue.facets.of(where.surface, "label", [TAGS_ONLY])
            items = containing(parts.catalogue, where, self._literal, query.literal_in, oldest_first=query.oldest_first)
            by_source = self.targets[where.surface].occurrences is not None
            streams.append(sorted(items, key=position, reverse=not query.oldest_first) if by_source else items)
        seen = set()
        for item in merge(*streams, key=position, reverse=not query.oldest_first):
            if not (copies_once and identity(item) in seen):
                seen.add(identity(item))
                yield item

    def _between_rewrites(self, parts: Parts, rank: Callable[[], Ranking]) -> Ranking:
        """Another client can set off a pass at any time, and a passage that it is replacing would be missed."""
        rewrites = parts.writer.rewrites
        for _ in range(RANKING_ATTEMPTS):
            mark = rewrites.mark(self.targets, REWRITE_SECONDS)
            ranking = rank()
            if not (overtaken := rewrites.since(mark)):
                return ranking
        for name in sorted(overtaken - self._lagging):
            self._call.degrade(self._indexer.gap(name))
        self._call.report_index("incomplete")
        return ranking

    def _ranked(self, parts: Parts, meaning: Meaning | None, limit: int, offset: int) -> Ranking:
        if offset + limit > MAX_RANKED_RESULTS:
            raise ToolError(f"A ranked search goes no deeper than {MAX_RANKED_RESULTS} hits.", "Narrow it by a filter.")
        catalogue, query, parsed, totals = parts.catalogue, self._query, self._parsed, parts.catalogue.totals()
        filters = self.filters(parts)
        if self._literal:
            filters = [_only(where, containing(catalogue, where, self._literal, query.literal_in)) for where in filters]
        if parsed.phrases:
            filters = [_only(where, with_phrases(catalogue, where, parsed.phrases)) for where in filters]
        chunks = sum(each.chunks - each.tags_only for each in totals.values())
        keywords = weigh(parsed, catalogue, chunks, self._call.handles_named(parsed.plain_words[:MAX_NAME_WORDS]))
        surfaces = (each.view.surface for each in self.targets.values())
        categorised = {each.name for each in surfaces if each.source.categorises or each.labelling}
        filters = [where for where in filters if not where.impossible]
        retrieval = Retrieval(parts, totals, filters, categorised, parsed, keywords, meaning)
        folding = Folding(partial(self.still_true, parts)) if query.for_display and not query.similar_to else None
        ranked: Iterator[Scored] = (
            each
            for each in retrieval.ranked(self._call.now, recency=query.recency, folding=folding)
            if self.still_true(parts, each.item)
        )
        reranks = self._call.reranks and query.for_display if query.rerank is None else query.rerank
        if reranks and (judge := self._cross_encoder(parsed.meaning)):
            ranked = reranked(ranked, parsed.meaning, judge, partial(self._as_judged, parts))
        head = list(islice(ranked, JUDGED_HITS))
        judgement = Judgement(head)
        read = list(islice(chain(head, ranked), offset + limit))
        hits = self._ranked_hits(parts, parsed, keywords, judgement, read[offset:], offset)
        # A doubtful result shows three hits, and must not seem to have a word that only the ninth has.
        shown = read if judgement.confident else read[:DOUBTFUL_HITS]
        missing = _missing_words(parts, keywords.sought, shown)
        return Ranking(hits, "high" if judgement.confident else "low", missing)

    def _ranked_hits(
        self, parts: Parts, parsed: Parsed, keywords: Keywords, judgement: Judgement, page: list[Scored], offset: int
    ) -> list[Hit]:
        query, hits = self._query, []
        understood: dict[str, str] = {}
        conversations = None
        if query.for_display:
            whole = {surface: self._unfiltered(surface) for surface in self.targets}
            conversations = Conversations(self._call, parts, whole, partial(self._is_true, parts))
        self._hits.learn_names([each.item for each in page])
        for place, each in enumerate(page, offset):
            item, good = each.item, judgement.is_good(each)
            sought = keywords.weights, parsed.phrases, self._literal or fold(parsed.meaning)
            shown = snippet(_worth_quoting(parts, each.passage, keywords), *sought)
            # Only from hits: the vocabulary also has words from items that this client may not see.
            if keywords.guesses:
                for _, term, word in occurrences(fold(f"{item.title} {each.passage.text}"), keywords.guesses):
                    understood.setdefault(keywords.guesses[term], word)
            notes: dict[str, object] = {"score": round(each.score, 3)}
            attachment, meaning_only = None, not each.bm25 and not each.literal
            if file := item.file_at(each.passage.start):
                item_ref = make_ref(self.targets[item.surface].view.surface.app, item.key)
                notes["attachment"] = attachment = {"ref": attachment_ref(item_ref, file.id), "name": file.name}
            elif item.moments:
                before = parts.catalogue.text(item.id)[: each.passage.start]
                notes |= moment_in(item, before, each.passage.text, heart(one_line(each.passage.text), *sought))
            if meaning_only:
                notes["match"] = "meaning only"
            if judgement.confident and not good:
                notes["weak"] = True
            if each.similar:
                notes["similar"] = len(each.similar)
            if conversations and (good or place < DOUBTFUL_HITS):
                notes |= conversations.around(item, each.passage.text, self._hits.author, in_full=place < DOUBTFUL_HITS)
            if query.explain:
                notes["explain"] = each.explanation()
            judged = {"cosine": each.cosine, "meaning_only": meaning_only, "good": good, "coverage": each.coverage}
            hit = self._hits.make(item, each.passage.text, shown, each.score, notes, attachment=attachment, **judged)
            hits.append(hit)
        self.also_searched = understood
        return hits

    def still_true(self, parts: Parts, item: Item) -> bool:
        """While the index lags, ask the store: text that was deleted, locked or moved away must not be served."""
        target = self.targets.get(item.surface)
        return target is not None and self._is_true(parts, item, target, self._query.categories)

    def _is_true(self, parts: Parts, item: Item, target: Target, categories: Collection[Category] = ()) -> bool:
        if not target.allows(item):
            return False
        if item.surface not in self._behind:
            return True
        try:
            live = target.view.surface.documents([item.key]).get(item.key)
        except UnavailableError as error:
            self._call.degrade(error.degraded(target.view.app))
            return False
        if live is None or not admits(target.selection, live):
            return False
        if categories and live.category not in categories:
            return False
        if not {file.id for file in item.files} <= {each.id for each in live.attachments}:
            return False
        live = cleaned(live)
        return (live.title, live.text) == (item.title, item.body(parts.catalogue.text(item.id)))

    def _as_judged(self, parts: Parts, each: Scored) -> str:
        item, text, author = each.item, each.passage.text, self._hits.author(each.item)
        if not item.is_chat_line or len(text.encode()) < SELF_CONTAINED_BYTES:
            text = embedding_text(item.title, text, parts.catalogue.context(item.id))
        return f"{author}: {text}" if author else text

    def _cross_encoder(self, query: str) -> CrossEncoder | None:
        reranker = self._call.reranker
        model = reranker.model(MODEL_LOAD_SECONDS)
        if model and model.knows(query):
            return model
        if model and self._query.rerank is None:  # the setting is for the queries that it can help
            return None
        why = "does not know the query's script" if model else f"is {reranker.state}"
        hint = "POMONA_RERANK_MODEL chooses another." if model or not reranker.enabled else "Search again in a moment."
        reason = f"The reranking model {why}, so the hits are in the usual order."
        self._call.degrade(reranker.failure or Degraded("rerank", reason, hint))
        return None

    def _meaning_by(self, model: Model | None) -> Meaning | None:
        if model is None or not any(map(str.isalnum, self._parsed.meaning)):
            return None
        return Meaning(model, self._parsed.meaning, self._indexer.embedder.unrelated)

    def report_completeness(self, parts: Parts, *, by_meaning: bool, model_missing: bool = False) -> None:
        indexer, embedder = self._indexer, self._indexer.embedder
        gaps = [indexer.gap(name) for name in sorted(self._behind)]
        gaps += [omission for target in self.targets.values() for omission in indexer.omissions(target.view)]
        embedded, chunks = embedded_share(parts, embedder.space, list(self.targets))
        percent = 100 * embedded // chunks if chunks else 100
        if by_meaning and embedder.enabled and chunks and (embedded < chunks or model_missing):
            share = 0 if model_missing else percent
            reason = f"Search by meaning covers {share}% of the text so far; the rest is found by keyword only."
            hint = self._hint("It is being embedded in the background. apple_index waits for it.")
            gaps.append(embedder.failure or Degraded("semantic-search", reason, hint))
        if by_meaning and parts.catalogue.owing_files(self.targets, 1):
            reason = "Some attachments have not been read yet, so their text is not searched."
            hint = self._hint("They are read in the background. apple_index waits for it.")
            gaps.append(Degraded("attachments", reason, hint))
        for gap in gaps:
            self._call.degrade(gap)
        self._call.report_index("incomplete" if gaps else "complete" if embedder.enabled else "complete, keywords only")

    def _hint(self, usual: str) -> str:
        return PAUSED if self._indexer.pace.paused else usual


def _worth_quoting(parts: Parts, passage: Passage, keywords: Keywords) -> str:
    """An item that is itself a file, and was found by its name, shows its opening rather than its tags."""
    item, text = passage.item, passage.text
    if not item.files or (file := item.files[0]).name != item.title:
        return text
    if passage.start < file.start and not occurrences(fold(text), keywords.ids):
        text = parts.catalogue.text(item.id)[file.start : file.start + CHUNK_BYTES]
    return text.removeprefix(file.name) or passage.text


def _missing_words(parts: Parts, sought: Sequence[Sought], hits: Sequence[Scored]) -> list[str]:
    had = set[int]().union(*(each.has for each in hits))
    if wanted := {term for at, word in enumerate(sought) if at not in had for term in word.terms}:
        # A long item may have the word in another passage.
        elsewhere = parts.catalogue.terms_in((each.item.id for each in hits), wanted)
        had.update(at for at, word in enumerate(sought) if not elsewhere.isdisjoint(word.terms))
    return missing_words(sought, had)


def _only(where: Filter, items: Iterable[Item]) -> Filter:
    return replace(where, items={item.id for item in items})

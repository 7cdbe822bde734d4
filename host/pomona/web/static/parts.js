// Pieces that several views show.
import { h, languageOf, show } from "./dom.js";
import { read } from "./reader.js";
import { badge, notices, shortDate } from "./words.js";

const STOP_WORDS = new Set("the and for are was what did about with that this how why who when where does".split(" "));
const UNSPACED = /[\u3041-\u30ff\u3400-\u9fff\uac00-\ud7af]/;

export const heading = (title, subtitle, ...tools) =>
  h("header", { class: "heading" }, h("div", null, h("h1", null, title), h("p", null, subtitle)), tools);

export const empty = (title, detail) => h("div", { class: "empty" }, h("h2", null, title), h("p", null, detail));

export const loading = () =>
  h("div", { class: "loading", role: "status", "aria-label": "Loading" }, h("i"), h("i"), h("i"), h("i"));

// The text with the query's words marked.
export function highlighted(text = "", query = "") {
  const pieces = (query.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).flatMap((word) => {
    if (UNSPACED.test(word)) return [...word].map((_, at) => word.slice(at, at + 2)).slice(0, word.length - 1 || 1);
    if (word.length < 3 || STOP_WORDS.has(word)) return [];
    return `(?<![\\p{L}])${word.length > 4 ? word.replace(/(ing|ed|es|s|e|y)$/, "") : word}\\p{Script=Latin}*`;
  });
  if (!pieces.length) return text;
  return text.split(new RegExp(`(${pieces.join("|")})`, "iu")).map((part, at) => (at % 2 ? h("mark", null, part) : part));
}

// An item of a list, which opens in the reading pane.
export function row(item, query = "") {
  const place = item.folder ?? item.mailbox ?? item.chat ?? item.calendar ?? item.list;
  const title = item.title ?? item.from ?? "Untitled";
  const facts = [item.title && item.from, place, item.attachment?.name, item.locked && "locked", item.match];
  return h(
    "button",
    { class: "row", "data-item": "", "data-url": item.url, onclick: (event) => read(item.ref, event.currentTarget) },
    h(
      "span",
      { class: "line" },
      h("strong", { lang: languageOf(title) }, highlighted(title, query)),
      h("time", null, shortDate(item.start ?? item.date)),
    ),
    item.snippet && h("span", { class: "snippet", lang: languageOf(item.snippet) }, highlighted(item.snippet, query)),
    h("span", { class: "facts" }, badge(item.surface ?? item.ref.split(":")[0]), facts.filter(Boolean).join(" · ")),
  );
}

// An item's title, which opens in the reading pane.
export function mention(item) {
  const title = item.title ?? "Untitled";
  const onclick = (event) => read(item.ref, event.currentTarget);
  return h("button", { class: "mention", "data-item": "", lang: languageOf(title), onclick }, title);
}

// Fills `node` with a tool's pages: `fetchPage(cursor)` gets one, and `draw(item)` shows each item.
export async function list(node, fetchPage, draw, nothing, first) {
  if (!first) show(node, loading());
  const items = h("div", { class: "items" });
  const more = h("button", { class: "button more" }, "Show more");
  const append = (page) => {
    items.append(...(page.items ?? []).map(draw));
    more.hidden = !page.next_cursor;
    more.onclick = async () => append(await fetchPage(page.next_cursor));
    if (page.error) items.append(notices(page));
  };
  const page = first ?? (await fetchPage());
  if (!page.error) append(page);
  const blank = !page.error && !page.items.length;
  const reason = page.degraded ? empty("Nothing so far", "Not everything could be read.") : nothing;
  show(node, notices(page), blank && reason, items, !page.error && more);
  return page;
}

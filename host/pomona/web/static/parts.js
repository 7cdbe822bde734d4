// Pieces that several views show.
import { host } from "./api.js";
import { h, languageOf, show } from "./dom.js";
import { read } from "./reader.js";
import { badge, capitalised, notice, notices, shortDate, titleOf } from "./words.js";

const STOP_WORDS = new Set("the and for are was what did about with that this how why who when where does".split(" "));
const UNSPACED = /[\u3041-\u30ff\u3400-\u9fff\uac00-\ud7af]/;

export const heading = (title, subtitle, ...tools) =>
  h("header", { class: "heading" }, h("div", null, h("h1", null, title), h("p", null, subtitle)), tools);

export const empty = (title, detail) => h("div", { class: "empty" }, h("h2", null, title), h("p", null, detail));

export const loading = () =>
  h("div", { class: "loading", role: "status", "aria-label": "Loading" }, h("i"), h("i"), h("i"), h("i"));

// An excerpt with its checklist items drawn, and the query's words marked.
export function highlighted(given = "", query = "") {
  const text = given.replaceAll("- [ ] ", "○ ").replaceAll("- [x] ", "✓ ");
  const pieces = (query.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).flatMap((word) => {
    if (UNSPACED.test(word)) return [...word].map((_, at) => word.slice(at, at + 2)).slice(0, word.length - 1 || 1);
    if (word.length < 3 || STOP_WORDS.has(word)) return [];
    return `(?<![\\p{L}])${word.length > 4 ? word.replace(/(ing|ed|es|s|e|y)$/, "") : word}\\p{Script=Latin}*`;
  });
  if (!pieces.length) return text;
  return text
    .split(new RegExp(`(${pieces.join("|")})`, "iu"))
    .map((part, at) => (at % 2 ? h("mark", null, part) : part));
}

const placeOf = (item) => item.folder ?? item.mailbox ?? item.chat ?? item.calendar ?? item.list;

// The line under an item: its app, and what else tells it from its like.
function facts(item, ...more) {
  const words = [item.title && item.from, placeOf(item), ...more].filter(
    (word) => word && word !== capitalised(item.surface),
  );
  return h("span", { class: "facts" }, badge(item.surface), words.join(" · "));
}

const opening = (item) => ({ "data-item": "", onclick: (event) => read(item, event.currentTarget) });

// An item of a list, which opens in the reading pane.
export function row(item, query = "") {
  const title = titleOf(item);
  const file = item.attachment && `in ${item.attachment.name}`;
  return h(
    "button",
    { class: "row", ...opening(item) },
    h(
      "span",
      { class: "line" },
      h("strong", { lang: languageOf(title) }, highlighted(title, query)),
      h("time", null, shortDate(item.start ?? item.date)),
    ),
    item.snippet && h("span", { class: "snippet", lang: languageOf(item.snippet) }, highlighted(item.snippet, query)),
    facts(
      item,
      file,
      item.locked && "locked",
      item.completed && "done",
      item.problem && "not read in full",
      item.match,
    ),
  );
}

// An item with the words that it contributes to a connection. `mark` goes before its title.
export function evidence(item, quotes, { mark, query } = {}) {
  const title = titleOf(item);
  const quote = (text) => h("span", { class: "quote", lang: languageOf(text) }, highlighted(text, query));
  if (!item.ref)
    return h(
      "div",
      { class: "evidence" },
      h("strong", null, mark, title),
      h("span", { class: "facts" }, "Your subject"),
    );
  return h(
    "button",
    { class: "evidence", ...opening(item) },
    h("strong", { lang: languageOf(title) }, mark, title),
    [...new Set(quotes.filter(Boolean))].map(quote),
    facts(item, shortDate(item.date)),
  );
}

// Chooses what a view looks at. `asked.surfaces` is left out for the tool's own default.
export function appPicker(asked, changed, { notesFirst = true } = {}) {
  const usual = notesFirst && host.surfaces.includes("notes") ? "notes" : "*";
  const onchange = ({ target: { value } }) => {
    asked.app = value;
    asked.surfaces = value === usual ? undefined : value === "*" ? host.surfaces : [value];
    changed();
  };
  const options = ["*", ...host.surfaces].map((value) =>
    h("option", { value }, value === "*" ? "All apps" : capitalised(value)),
  );
  const picker = h("select", { "aria-label": "Apps", onchange }, options);
  picker.value = asked.app ?? usual;
  return picker;
}

// An empty list may mean that nothing could be read, and must not then say that there is nothing.
export const blank = (page, nothing) =>
  page.degraded
    ? empty("Nothing so far", ["Not everything could be read. ", h("a", { href: "#control" }, "See why")])
    : nothing;

// Fills `node` with a tool's pages: `fetchPage(cursor)` gets one, and `draw(item)` shows each item.
export async function list(node, fetchPage, draw, nothing, first) {
  const content = h("div", null, loading());
  show(node, content); // a later call takes `content` out of the page, so an overtaken answer is never seen
  const start = first ?? (await fetchPage());
  if (start.error) {
    show(content, notices(start));
    return start;
  }
  const [items, end] = [h("div", { class: "items" }), h("div")];
  const append = (page) => {
    items.append(...page.items.map(draw));
    const lacksMore = JSON.stringify(page.degraded) !== JSON.stringify(start.degraded);
    const cut = page.truncated && !page.next_cursor && notice("There are more than can be listed. Narrow it down.");
    show(end, lacksMore && notices(page), cut, page.next_cursor && more(page.next_cursor));
  };
  const more = (cursor) => {
    const onclick = async ({ currentTarget }) => {
      currentTarget.disabled = true;
      const page = await fetchPage(cursor);
      if (!content.isConnected) return;
      if (page.error) show(end, notices(page), more(cursor));
      else if (page.edition !== start.edition) list(node, fetchPage, draw, nothing);
      else append(page);
    };
    return h("button", { class: "button more", onclick }, "Show more");
  };
  append(start);
  show(content, notices(start), !start.items.length && blank(start, nothing), items, end);
  return start;
}

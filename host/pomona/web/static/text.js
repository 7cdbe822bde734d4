// An item's text: its pages joined, its Markdown drawn, and its links made to work.
import { go } from "./address.js";
import { call, isRef, request } from "./api.js";
import { h, languageOf, outward, show } from "./dom.js";
import { marked } from "./matching.js";
import { read } from "./reader.js";
import { notice, notices } from "./words.js";

const MAX_PAGES_AT_ONCE = 80;
const QUOTED_LINES = /((?:^>.*\n?)+)/m;
const TICK_BOX = /^\[([ x])\] /;
// Brackets count only in pairs, and an address that is followed by one was cut short by a redaction.
const WEB_ADDRESS = /(https?:\/\/(?:[!#-&*-;=?-Z^_a-z~]|\([!-'*-~]*\))*(?:[\w/=#&%+~-]|\([!-'*-~]*\)))/;
const WIKILINK = /(\[\[[^[\]\n]{1,300}\]\])/;

// Joins further pages to `first` until `enough(whole)`. They are drawn as one, since a table can span two.
export async function joinPages(first, fetchPage, enough) {
  let whole = { pagesRead: 1, ...first };
  for (let left = MAX_PAGES_AT_ONCE; left > 0 && whole.next_cursor && !enough(whole); left--) {
    const next = await fetchPage(whole.next_cursor);
    if (next.error) return { ...whole, failure: next };
    const { next_cursor, truncated } = next;
    whole = { ...whole, text: whole.text + (next.text ?? ""), next_cursor, truncated, pagesRead: whole.pagesRead + 1 };
  }
  return whole;
}

// The text so far, and a button that adds the next page to `item`.
export async function longText(item, fetchPage, query) {
  const node = h("div", { class: "text", tabindex: "-1" });
  async function readOn({ currentTarget }) {
    currentTarget.disabled = true;
    delete item.failure;
    Object.assign(item, await joinPages(item, fetchPage, (whole) => whole.pagesRead > item.pagesRead));
    await draw();
    node.focus({ preventScroll: true });
  }
  async function draw() {
    const rest = item.next_cursor
      ? h("button", { class: "button more", onclick: readOn }, "Read on")
      : item.truncated && notice("The text is cut here. The app has the rest.");
    show(node, await body(item, query), item.failure && notices(item.failure), rest);
  }
  await draw();
  return node;
}

async function body({ text, format, title, surface }, query) {
  if (!text) return null;
  const lang = languageOf(text);
  const words = (part) => linked(part, query);
  const typed = surface === "notes"; // its plugin escapes only what writing back would change
  const { tree } = format === "markdown" ? await request("/api/markdown", { text, typed }) : {};
  if (!tree) {
    const dimOdd = (part, at) => (at % 2 ? h("span", { class: "quoted" }, words(part)) : words(part));
    return h("div", { class: "body plain", lang }, text.split(QUOTED_LINES).map(dimOdd));
  }
  const withWikilinks = (part) => part.split(WIKILINK).map((each, at) => (at % 2 ? wikilink(each, surface) : words(each)));
  const node = h("div", { class: "body", lang }, fromMarkdown(tree, withWikilinks, link));
  if (node.firstChild?.textContent === title) node.firstChild.remove();
  return node;
}

// Builds the server's tree. `words(text)` draws a run of text, and `link(address, children)` a link.
export function fromMarkdown(tree, words, link) {
  return tree.map((node) => {
    if (typeof node === "string") return words(node);
    const [tag, attributes, ...children] = node;
    if (tag === "a") return link(attributes.href, fromMarkdown(children, String, link));
    if (tag === "pre" || tag === "code") return h(tag, null, children);
    const box = tag === "li" && typeof children[0] === "string" && children[0].match(TICK_BOX);
    const inner = fromMarkdown(box ? children.with(0, children[0].slice(box[0].length)) : children, words, link);
    if (tag === "table") return h("div", { class: "table", tabindex: "0" }, h(tag, null, inner));
    if (!box) return h(tag, attributes, inner);
    const tick = h("span", { class: "tick", role: "img", "aria-label": box[1] === "x" ? "done" : "to do" });
    return h("li", { class: "task" }, tick, inner);
  });
}

function linked(text, query) {
  const parts = text.split(WEB_ADDRESS);
  const isWhole = (at) => !parts[at + 1].startsWith("[");
  return parts.map((part, at) => (at % 2 && isWhole(at) ? outward(part, null, part) : marked(part, query)));
}

function link(address, children) {
  if (!isRef(address)) return outward(address, { title: address }, children);
  return inward(`#search?${new URLSearchParams({ open: address })}`, () => read({ ref: address }), children);
}

// `[[Title]]` opens the item of that title, or else a search for it.
function wikilink(typed, surface) {
  const title = typed.slice(2, -2).split("|")[0].trim();
  const open = async () => {
    const { items = [] } = await call("apple_search", { query: title, surfaces: [surface] });
    const found = items.find((each) => each.title?.toLowerCase() === title.toLowerCase());
    return found ? read({ ref: found.ref }) : go("search", { q: title });
  };
  return inward(`#search?${new URLSearchParams({ q: title })}`, open, typed);
}

function inward(href, open, children) {
  const onclick = (event) => {
    if (event.metaKey || event.ctrlKey) return;
    event.preventDefault();
    open();
  };
  return h("a", { href, onclick }, children);
}

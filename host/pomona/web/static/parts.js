// Pieces that several views show.
import { amend, asked } from "./address.js";
import { appOf, call, host, isFile } from "./api.js";
import { h, languageOf } from "./dom.js";
import { highlighted } from "./matching.js";
import { read } from "./reader.js";
import { badge, capitalised, shortDate, titleOf } from "./words.js";

const ALL_APPS = "all";
const KEPT_THUMBNAILS = 100;

export const heading = (title, subtitle, ...tools) =>
  h("header", { class: "heading" }, h("div", null, h("h1", null, title), h("p", null, subtitle)), tools);

export const empty = (title, detail) => h("div", { class: "empty" }, h("h2", null, title), h("p", null, detail));

export const loading = () =>
  h("div", { class: "loading", role: "status", "aria-label": "Loading" }, h("i"), h("i"), h("i"), h("i"));

export const button = (label, onclick, attributes) => h("button", { class: "button", onclick, ...attributes }, label);

export const entry = (...children) => h("div", { class: "entry" }, children);
export const quiet = (...children) => h("span", { class: "quiet grow" }, children);

export const flag = (text, title) => h("span", { class: "flag", title }, text);

const placeOf = (item) => item.folder ?? item.mailbox ?? item.chat ?? item.calendar ?? item.list;

// A hit gives its attachment's ref and name, and a quote only the name.
const inFile = (attachment) => attachment && `in ${attachment.name ?? attachment}`;

// The line under an item: its app, and what else tells it from its like.
function facts(item, ...more) {
  const app = appOf(item.ref);
  const category = item.category !== "person" && item.category;
  const words = [item.title && item.from, placeOf(item), category, ...more].filter(
    (word) => word && word !== capitalised(app),
  );
  return h("span", { class: "facts" }, badge(app), words.join(" · "));
}

const opening = (item) => ({
  "data-item": "",
  "data-ref": item.ref,
  onclick: (event) => read(item, event.currentTarget),
  onpreview: (event) => read(item, event.currentTarget, { preview: true }),
});

// An item of a list, which opens in the reading pane. `when` stands in for its date, and `notes` join its facts.
export function row(item, query = "", { when, notes = [] } = {}) {
  const title = titleOf(item);
  const time = h("time", null, when ?? shortDate(item.next_start ?? item.start ?? item.date));
  const node = h(
    "button",
    { class: "row", ...opening(item) },
    h("span", { class: "line" }, h("strong", { lang: languageOf(title) }, highlighted(title, query)), time),
    item.snippet && h("span", { class: "snippet", lang: languageOf(item.snippet) }, highlighted(item.snippet, query)),
    facts(
      item,
      !isFile(item.ref) && inFile(item.attachment),
      item.guess && "a guess",
      item.weak && "weak match",
      item.at && `at ${item.at}`,
      item.recurring && "repeats",
      item.locked && "locked",
      item.completed && "done",
      item.problem && "not read in full",
      item.match,
      ...notes,
    ),
  );
  if (appOf(item.ref) === "photos") addThumbnail(node, item.ref);
  // The index has only the day on which a series began. An occurrence's ref has its own day after an @.
  if (item.recurring && !item.next_start && !item.ref.includes("@"))
    whenSeen(node, item.ref, ({ next_start: next }) => next && (time.textContent = `Next: ${shortDate(next)}`));
  return node;
}

// A row with buttons in its corner.
export const actionable = (item, actions) => h("div", { class: "actionable" }, item, h("div", { class: "actions" }, actions));

const thumbnails = new Map();

function addThumbnail(node, ref) {
  const add = (src) => node.append(h("img", { class: "thumbnail", src, alt: "" }));
  if (thumbnails.has(ref)) return add(thumbnails.get(ref));
  whenSeen(node, ref, ({ picture_urls: [src] = [] }) => {
    if (!src) return;
    if (thumbnails.size >= KEPT_THUMBNAILS) thumbnails.clear();
    add(thumbnails.set(ref, src).get(ref));
  });
}

let queue = Promise.resolve();
const unseen = new WeakMap();
// One observer for all, since it reports rows in the list's order.
const observer = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (!isIntersecting) continue;
    observer.unobserve(target);
    queue = queue.then(unseen.get(target));
  }
});

// Reads an item for what its hit lacks: one at a time, and only once its row is in sight.
function whenSeen(node, ref, use) {
  const fetchItem = async () => {
    const { items, ...result } = node.isConnected ? await call("apple_get", { refs: [ref] }, { poll: true }) : {};
    if (items?.[0]) use({ ...items[0], ...result });
  };
  unseen.set(node, fetchItem);
  observer.observe(node);
}

// An item with the words that it contributes to a connection. `mark` goes before its title.
export function evidence(item, quotes, { mark, query } = {}) {
  const title = titleOf(item);
  const files = item.ref && isFile(item.ref) ? [] : [item.attachment, item.attachment_a, item.attachment_c];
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
    { class: "evidence", ...opening({ ...item, snippet: quotes.find(Boolean) }) },
    h("strong", { lang: languageOf(title) }, mark, title),
    [...new Set(quotes.filter(Boolean))].map(quote),
    facts(item, [...new Set(files.map(inFile))].filter(Boolean).join(", "), shortDate(item.next_start ?? item.start ?? item.date)),
  );
}

// The apps that the address asks a view to look at, or nothing for the tool's own default.
export function chosenApps() {
  const { app } = asked();
  return app === ALL_APPS ? host.surfaces : app ? [app] : undefined;
}

export function appPicker(changed, { notesFirst = true } = {}) {
  const usual = notesFirst && host.surfaces.includes("notes") ? "notes" : ALL_APPS;
  const choices = [[ALL_APPS, "All apps"], ...host.surfaces.map((app) => [app, capitalised(app)])];
  return picker("Apps", choices, asked().app ?? usual, (app) => {
    amend({ app: app === usual ? "" : app });
    changed();
  });
}

// `choices` are pairs of a value and its words.
export function picker(label, choices, current, choose) {
  const options = choices.map(([value, words]) => h("option", { value, selected: value === current }, words));
  return h("select", { "aria-label": label, onchange: ({ target }) => choose(target.value) }, options);
}

// An empty list may mean that nothing could be read, and must not then say that there is nothing.
export const blank = (page, nothing) =>
  page.degraded
    ? empty("Nothing so far", ["Not everything could be read. ", h("a", { href: "#control" }, "See why")])
    : nothing;

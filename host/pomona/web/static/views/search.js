// The address holds the search: `q`, `period`, and the other filters under the names that `apple_search` has for them.
import { amend, asked, go } from "../address.js";
import { call, host, request } from "../api.js";
import { complete } from "../completion.js";
import { debounced, h, keepingFocus, show } from "../dom.js";
import { list } from "../list.js";
import { actionable, blank, button, empty, loading, picker, row } from "../parts.js";
import { capitalised, counted, longDate, notice, notices, prose } from "../words.js";

const TYPING_PAUSE_MS = 70;
const PAGE = 15;
const PERIODS = { "": "Any time", today: "Today", "-7d": "Past week", "-1mo": "Past month", "-1y": "Past year" };
const CATEGORIES = {
  "": "Any sender",
  person: "People I know",
  stranger: "Strangers",
  list: "Mailing lists",
  newsletter: "Newsletters",
  transaction: "Receipts",
  notification: "Notifications",
  code: "Sign-in codes",
};
const dated = (value) => (/^\d{4}-\d\d-\d\dT/.test(value) ? longDate(value) : value);
// The filters that show as chips which can be removed.
const CHIPS = {
  sender: (value) => `From ${value}`,
  person: (value) => `With ${value}`,
  folder: (value) => `In ${value}`,
  account: (value) => `Account: ${value}`,
  category: (value) => CATEGORIES[value] ?? capitalised(value),
  has_attachment: () => "Has an attachment",
  similar_to: () => "Similar items",
  after: (value) => `After ${dated(value)}`,
  before: (value) => `Before ${dated(value)}`,
};
const FILTERS = ["surfaces", "period", ...Object.keys(CHIPS)];
const NAMED = ["sender", "person", "folder"];

const listed = (value) => value?.split(",").filter(Boolean) ?? [];

export function searchView(node) {
  const [results, chosen] = [h("div", { class: "results" }, loading()), h("div", { class: "filters chosen" })];
  const [message, watching] = [h("div"), h("span", { class: "watching" })];
  let latest = 0;
  let changes = {}; // made by a control, and not yet in the address

  // `settle` takes even an operator that the caret is still in. Gives what was found, unless typing went on.
  async function search({ settle = false, replace = false } = {}) {
    const turn = ++latest;
    const overtaken = () => turn !== latest || !node.isConnected;
    results.ariaBusy = "true";
    const text = box.value;
    const { query, filters } = await operators(text);
    if (overtaken()) return;
    const hasOperators = Object.keys(filters).length > 0;
    const pending = hasOperators && !settle && isInOperator(box);
    if (hasOperators && !pending) box.value = query && /\s$/.test(text) ? `${query} ` : query;
    amend({ q: box.value.trim(), ...(pending ? {} : filters), ...changes }, { replace });
    changes = {};
    const wanted = { ...asked(), ...(pending ? filters : {}), q: query };
    showFilters(wanted);
    const named = NAMED.filter((name) => wanted[name]);
    const completions = await Promise.all(named.map((name) => complete(name, wanted[name], wanted.surfaces)));
    if (overtaken()) return;
    const found = Object.fromEntries(named.map((name, at) => [name, completions[at]]));
    for (const name of named) wanted[name] = found[name].name;
    keepingFocus(chosen, () => show(chosen, chips(wanted, found, change)));
    show(watching, watchButton(wanted, message));
    show(message);
    const isUnknown = (page) => found.folder?.known === false && page.error.includes(wanted.folder);
    const shown = await hits(results, wanted, change, (page) => pending || isUnknown(page));
    if (overtaken() || !shown) return;
    results.ariaBusy = null;
    return { first: shown.first, madeChips: hasOperators };
  }

  const later = debounced(() => node.isConnected && search(), TYPING_PAUSE_MS);
  function soon(event) {
    if (event.isComposing) return;
    latest++;
    results.ariaBusy = "true";
    later();
  }
  function change(more) {
    Object.assign(changes, more);
    search({ settle: true });
  }

  // Return searches again, so it never opens a hit of the query before, or one that has gone since.
  async function onkeydown(event) {
    if (event.key !== "Enter" || event.isComposing || event.metaKey || event.ctrlKey) return;
    later.cancel();
    const found = await search({ settle: true });
    if (found && !found.madeChips && !isWeak(found.first)) results.querySelector("[data-item]")?.click();
  }

  const input = (attributes) => h("input", { autocomplete: "off", spellcheck: "false", ...attributes });
  const box = input({
    class: "query",
    placeholder: "Search, or try from: in: has: after:",
    "aria-label": "Search",
    value: asked().q,
    oninput: soon,
    oncompositionend: soon,
    onkeydown,
  });
  const field = (name) => {
    const oninput = (event) => {
      changes[name] = event.target.value.trim();
      soon(event);
    };
    const label = capitalised(name);
    return input({ placeholder: label, "aria-label": label, oninput, oncompositionend: oninput });
  };
  const fields = {
    period: picker("Period", Object.entries(PERIODS), "", (period) => change({ period, after: "", before: "" })),
    category: picker("Kind of sender", Object.entries(CATEGORIES), "", (category) => change({ category })),
    person: field("person"),
    folder: field("folder"),
  };
  const apps = host.surfaces.map((app) => {
    const onclick = ({ currentTarget: chip }) => {
      chip.ariaPressed = String(chip.ariaPressed !== "true");
      change({ surfaces: host.surfaces.filter((_, at) => apps[at].ariaPressed === "true").join() });
    };
    return h("button", { class: "chip", "data-surface": app, onclick }, capitalised(app));
  });
  function showFilters(wanted) {
    apps.forEach((chip, at) => (chip.ariaPressed = String(listed(wanted.surfaces).includes(host.surfaces[at]))));
    for (const [name, control] of Object.entries(fields))
      if (control.value.trim() !== (wanted[name] ?? "") && control !== document.activeElement) control.value = wanted[name] ?? "";
  }

  const bar = [box, h("div", { class: "filters apps" }, apps), h("div", { class: "filters" }, Object.values(fields), watching), chosen];
  show(node, h("h1", { class: "unseen" }, "Search"), h("div", { class: "bar" }, bar), message, results);
  showFilters(asked());
  box.focus();
  box.select();
  search({ settle: true, replace: true });
}

// The words, and the filters that were typed among them, as the address writes them.
async function operators(text) {
  const parsed = /[:：]/.test(text) ? await request("/api/operators", { text }) : { error: "There are none." };
  const { query = "", ...given } = parsed.error ? { query: text.trim() } : parsed;
  const filters = Object.fromEntries(Object.entries(given).map(([name, value]) => [name, String(value)]));
  return { query, filters: given.after || given.before ? { ...filters, period: "" } : filters };
}

function isInOperator({ value, selectionStart: caret }) {
  const before = value.slice(0, caret);
  return /[:：]\S*$/.test(before) || (before.match(/["“”]/g) ?? []).length % 2 === 1;
}

function chips(wanted, completions, change) {
  return Object.entries(CHIPS).map(([name, words]) => {
    if (!wanted[name]) return null;
    const label = words(wanted[name]);
    const remove = { "aria-label": `Remove: ${label}`, "data-key": name, onclick: () => change({ [name]: "" }) };
    const other = (value) => h("button", { class: "chip other", onclick: () => change({ [name]: value }) }, value);
    const others = completions[name]?.others ?? [];
    return [
      h("button", { class: "chip filter", ...remove }, label),
      others.length > 0 && [h("span", { class: "quiet" }, "or"), others.map(other)],
    ];
  });
}

function watchButton({ q, surfaces, sender, person, folder, account, category, has_attachment: attached }, message) {
  if (!(q || sender || folder) || person || attached || !host.tools.includes("apple_watch")) return null;
  const given = { query: q, surfaces, person: sender, folder, account, category };
  async function onclick({ currentTarget }) {
    currentTarget.disabled = true;
    const watch = await call("apple_watch", { action: "add", ...given });
    currentTarget.disabled = !watch.error;
    const said = () => `Until ${longDate(watch.until)}, Pomona will tell you when something with all of this arrives. `;
    show(message, watch.error ? notices(watch) : notice(said(), h("a", { href: "#today" }, "See your watches")));
  }
  return button("Watch", onclick, { title: "Be told when more of this arrives" });
}

const isWeak = (page) => page.confidence === "low";

// `isExpected(page)` tells an error that comes of typing, which is said calmly.
function hits(node, wanted, change, isExpected) {
  const { q: query, period, surfaces, sender, person, folder, account, category, has_attachment, similar_to } = wanted;
  const isAsked = Boolean(query) || FILTERS.some((name) => wanted[name]);
  // A period ends with today. With nothing asked at all the list is the newest, and not next year's events.
  const dates = period ? { after: period, before: "today" } : { after: wanted.after, before: isAsked ? wanted.before : "now" };
  const given = { query, surfaces, sender, person, folder, account, category, has_attachment, similar_to, ...dates, limit: PAGE };
  let words = query;
  async function fetchPage(cursor, options) {
    const page = await call("apple_search", { ...given, cursor }, options);
    if (!cursor) words = [query, ...Object.values(page.also_searched ?? {})].join(" ");
    return page.error && !cursor && (page.candidates || isExpected(page)) ? { items: [], refusal: page } : page;
  }
  const nearMisses = h("details", { class: "fold" });
  function frame(page, items) {
    if (page.refusal) return refusal(page.refusal, (who) => change({ [sender ? "sender" : "person"]: who }));
    if (!isAsked) return items ?? blank(page, empty("Nothing here yet", "What you write and receive will show here."));
    const tried = Object.values(page.also_searched ?? {});
    if (items && !isWeak(page))
      return [tried.length > 0 && h("p", { class: "aside" }, `Also searched for ${tried.join(", ")}`), items];
    const missing = page.missing_words?.map((word) => `“${word}”`).join(" or ");
    show(nearMisses, h("summary", null, "Near misses"), items);
    const advice = missing ? `No hit has ${missing}.` : "Try other words, or fewer filters.";
    return [blank(page, empty("Nothing found", advice)), items && nearMisses];
  }
  const draw = (item) => {
    const hit = row(item, words, { notes: [item.later && counted(item.later.count, "later message")] });
    const unfold = () => go("search", { similar_to: item.ref });
    return item.similar ? actionable(hit, button(`${item.similar} similar`, unfold)) : hit;
  };
  return list(node, fetchPage, draw, null, { grows: true, keep: true, frame });
}

function refusal({ error, candidates }, choose) {
  const choice = ({ name, ref, handles: [handle] = [] }) =>
    button([name, handle].filter(Boolean).join(" · "), () => choose(handle ?? ref));
  return empty(candidates ? "Who do you mean?" : "Nothing found", candidates?.map(choice) ?? prose(error));
}

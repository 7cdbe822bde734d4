// A tool's pages as a list, which follows changes.
import { concerns, follow, moment } from "./changes.js";
import { h, keepingFocus, show } from "./dom.js";
import { blank, loading } from "./parts.js";
import { markCurrent } from "./reader.js";
import { notice, notices } from "./words.js";

const UNSEEN = ["score", "range", "messages_since"]; // these move with the clock
const newest = new WeakMap();

const gist = (value) => JSON.stringify(value, (name, each) => (UNSEEN.includes(name) ? undefined : each));
const lacks = (page, capability) => page.degraded?.some((gap) => gap.capability === capability);
const isCatchingUp = (page) => lacks(page, "index") || lacks(page, "semantic-search");

// Fills `node`. `fetchPage(cursor, {poll})` gets a page, `draw(item)` shows an item, and `nothing` stands for none.
// Gives `{first, reload}`, or nothing if a later call has taken `node` over. The options:
//   grows   any change may bring new items, not only one in an app that is listed
//   keep    what `node` has stays until the answer is there
//   frame   `(firstPage, items)` gives what to show around the items, which are null if there are none
//   gaps    shows what the first page lacks
//   group   gives the heading that an item stands under
export async function list(node, fetchPage, draw, nothing, options = {}) {
  const { grows, keep, group, gaps = notices, frame = (page, items) => items ?? blank(page, nothing) } = options;
  const [content, since] = [h("div", null, loading()), moment()];
  newest.set(node, content);
  if (!keep) show(node, content);
  let pages = [await fetchPage()];
  let rows = new Map();
  if (newest.get(node) !== content) return;

  function render(failure) {
    const [first, last] = [pages[0], pages.at(-1)];
    if (first.error) return show(content, notices(first));
    const items = pages.flatMap((page) => page.items);
    rows = new Map(items.map((item) => [gist(item), rows.get(gist(item)) ?? draw(item)]));
    const entries = items.map((item, at) => [
      group && (at === 0 || group(item) !== group(items[at - 1])) && h("h3", { class: "group" }, group(item)),
      rows.get(gist(item)),
    ]);
    const end = [
      gist(last.degraded) !== gist(first.degraded) && notices(last),
      failure && notices(failure),
      last.truncated && !last.next_cursor && notice("There are more than can be listed. Narrow it down."),
      last.next_cursor && h("button", { class: "button more", onclick: more }, "Show more"),
    ];
    show(content, gaps(first), frame(first, items.length ? [h("div", { class: "items" }, entries), end] : null));
    markCurrent();
  }

  async function more({ currentTarget }) {
    const [before, shown] = [pages, rows.size];
    currentTarget.disabled = true;
    const page = await fetchPage(pages.at(-1).next_cursor);
    if (pages !== before) return;
    if (page.error) return render(page);
    pages = page.edition === pages[0].edition ? [...pages, page] : [await fetchPage()];
    render();
    const next = [...rows.values()][shown];
    (next?.querySelector("[data-item]") ?? next)?.focus({ preventScroll: true });
  }

  let reloads = 0;
  async function reload() {
    const turn = ++reloads;
    const fresh = [await fetchPage(undefined, { poll: true })];
    while (fresh.length < pages.length && fresh.at(-1).next_cursor) {
      const page = await fetchPage(fresh.at(-1).next_cursor, { poll: true });
      if (page.error) break;
      fresh.push(page);
    }
    if (turn !== reloads || gist(fresh) === gist(pages)) return;
    pages = fresh;
    keepingFocus(content, render);
  }

  // Embedding can take hours and keeps changing the order, so it never pulls the list from under a reader.
  const inUse = () => content.contains(document.activeElement) || content.querySelector("[aria-current], [open]");
  async function refresh(changed) {
    const due = changed.size ? grows || concerns(pages, changed) : lacks(pages[0], "index") || !inUse();
    if (due) await reload();
    return grows && isCatchingUp(pages[0]);
  }

  render();
  if (keep) show(node, content);
  markCurrent();
  follow(content, refresh, { since, again: grows && isCatchingUp(pages[0]) });
  return { first: pages[0], reload };
}

// The reading pane: any item, from any app, as its tools give it.
import { amend, asked } from "./address.js";
import { appOf, call, host, isFile } from "./api.js";
import { concerns, follow, moment } from "./changes.js";
import { conversation } from "./conversation.js";
import { appLink, h, keepingFocus, languageOf, show } from "./dom.js";
import { fields } from "./fields.js";
import { attachments, download, ownFile, pictures } from "./files.js";
import { anchorOf, placeOfMatch, reaches } from "./matching.js";
import { empty, loading, row } from "./parts.js";
import { joinPages, longText } from "./text.js";
import { fetchThread, inThread, links } from "./thread.js";
import { badge, notice, notices } from "./words.js";

const pane = document.getElementById("reader");
const CHAT_GETTER = "apple_messages_get_message";
const NEIGHBOURS = 6;
const RELATED = 4;
const SLOW_MS = 200;
const NOT_FOUND = /^Nothing has the ref/;

// Here the pane covers the page.
export const NARROW = matchMedia("(max-width: 980px)");

let reading; // what the pane is for now, so that the answer to an older request is dropped
let opener;

// Opens `hit.ref`, at its match or its attachment. The pane takes the focus, but for a `preview`, and returns it `from`.
export function read(hit, from, { preview = false } = {}) {
  const attachment = isFile(hit.ref) ? undefined : hit.attachment;
  const state = { anchor: attachment ? "" : anchorOf(hit.snippet ?? hit.quote, asked().q) };
  amend({ open: hit.ref, attachment: attachment?.ref }, { replace: preview && Boolean(reading), state });
  if (from || !pane.contains(document.activeElement)) opener = from ?? document.activeElement;
  showAddressed({ focus: !preview });
}

// Makes the pane agree with the address.
export async function showAddressed({ focus = true } = {}) {
  const { open: ref, attachment, q: query } = asked();
  if (!ref) return hide();
  const [turn, since] = [(reading = { ref, attachment, query, anchor: history.state?.anchor }), moment()];
  const content = h("div", null, header(turn), loading());
  const present = () => {
    if (reading !== turn || content.isConnected) return;
    const takesFocus = focus || pane.contains(document.activeElement);
    show(pane, content);
    reveal(true);
    if (takesFocus) pane.focus();
  };
  markCurrent();
  const slow = setTimeout(present, SLOW_MS);
  const item = await fetchWhole(turn, (whole) => attachment || reading !== turn || reaches(whole.text, turn.anchor, query));
  const others = h("section", { class: "related" });
  const drawn = await page(item, turn);
  clearTimeout(slow);
  if (reading !== turn) return;
  turn.item = item;
  const hadFocus = content.contains(document.activeElement);
  show(content, drawn, others);
  if (hadFocus) pane.focus();
  present();
  scrollToMatch(turn);
  const findRelated = () => reading === turn && related(others, turn);
  setTimeout(findRelated, SLOW_MS);

  async function refresh(changed) {
    if (concerns(ref, changed)) {
      const fresh = await fetchWhole(turn, (whole) => whole.pagesRead >= turn.item.pagesRead, { poll: true });
      if (JSON.stringify(fresh) !== JSON.stringify(turn.item)) {
        const [redrawn, hadFocus] = [await page((turn.item = fresh), turn), content.contains(document.activeElement)];
        show(content, redrawn, others);
        if (hadFocus) pane.focus();
      }
    }
    if (concerns([ref, turn.related], changed)) await findRelated();
  }
  follow(content, refresh, { since });
}

// Gives whether there was anything to close.
export function closeReader() {
  if (!reading) return false;
  amend({ open: "", attachment: "" });
  hide();
  return true;
}

function hide() {
  const hadFocus = pane.contains(document.activeElement);
  const candidates = [opener, ...["[aria-current=true]", "input", "button"].map((each) => inView(each))];
  reading = opener = undefined;
  reveal(false);
  show(pane);
  markCurrent();
  if (hadFocus) candidates.find((each) => each?.isConnected && each !== document.body)?.focus();
}

const inView = (selector) => document.querySelector(`main ${selector}`);

// What the pane covers must not be reached by Tab.
function reveal(shown) {
  pane.hidden = !shown;
  for (const covered of document.querySelectorAll("body > nav, main")) covered.inert = shown && NARROW.matches;
}
NARROW.addEventListener("change", () => reveal(!pane.hidden));

// Marks the item that is being read, in a list that may have been drawn since it was opened.
export function markCurrent() {
  const items = [...document.querySelectorAll("main [data-ref]")];
  const same = items.filter((item) => item.dataset.ref === reading?.ref);
  const current = same.includes(opener) ? opener : same[0];
  for (const item of items) item.ariaCurrent = item === current ? "true" : null;
}

function scrollToMatch({ anchor, attachment }) {
  pane.scrollTop = 0;
  pane.querySelector(".bubble.this")?.scrollIntoView({ block: "nearest" });
  const text = !attachment && pane.querySelector(".text:not(.file *)");
  const places = [pane.querySelector(".thread > .this")?.getBoundingClientRect(), text && placeOfMatch(text, anchor)];
  const top = (places[1] || places[0])?.top ?? 0;
  if (top > pane.clientHeight * 0.8) pane.scrollTop += top - pane.clientHeight / 3;
}

const isChat = (ref) => appOf(ref) === "messages" && host.tools.includes(CHAT_GETTER);

async function fetchItem(ref, cursor, options) {
  if (isChat(ref)) return call(CHAT_GETTER, { ref, cursor, around: NEIGHBOURS }, options);
  const { items, errors, ...result } = await call("apple_get", { refs: [ref], cursor }, options);
  return errors?.[0] ?? { ...items?.[0], ...result };
}

async function fetchWhole({ ref }, enough, options) {
  const fetchPage = (cursor) => fetchItem(ref, cursor, options);
  const [first, thread] = await Promise.all([fetchPage(), fetchThread(ref, options)]);
  return joinPages({ ...first, thread }, fetchPage, enough);
}

function header({ ref }, { url } = {}) {
  const label = url?.startsWith("http") ? "Open page" : "Open in app";
  const open = url && appLink(url, { class: "button", "data-open": "" }, label);
  const close = h("button", { class: "button", onclick: closeReader }, "Close");
  return h("header", null, badge(appOf(ref)), h("span", { class: "spacer" }), open, close);
}

async function page(item, turn) {
  const { ref, attachment, query } = turn;
  if (item.error) {
    const gone = empty("This item is gone", "It was deleted, or moved to where Pomona may not look.");
    return [header(turn), NOT_FOUND.test(item.error) ? gone : notices(item)];
  }
  const title = item.title ?? item.chat;
  const top = [
    header(turn, item),
    title && h("h1", { lang: languageOf(title) }, title),
    notices(item),
    item.problem && !item.degraded && notice(item.problem),
  ];
  const text = await longText(item, (cursor) => fetchItem(ref, cursor), query);
  if (isFile(ref)) return [top, fields(item, read), ownFile(item, text, query)];
  const files = attachments(item, attachment, query);
  if (isChat(ref) && !item.title) return [top, conversation(item, text, read), files];
  // A browser follows no link from a page to a file.
  const copy = item.url?.startsWith("file:") && h("div", { class: "actions" }, download(ref, title, { isItem: true }));
  return [top, inThread(item, [fields(item, read), copy, pictures(item, title), files, text, links(item)], read)];
}

async function related(node, turn) {
  const able = !turn.item.error && !turn.item.locked && host.tools.includes("apple_related");
  const result = able ? await call("apple_related", { ref: turn.ref, limit: RELATED }, { poll: true }) : {};
  const rows = (turn.related = result.items ?? []).map((item) => row(item, "", { notes: [item.why?.[0]] }));
  const hasNews = rows.length > 0 || (result.degraded && !result.error);
  keepingFocus(node, () => show(node, hasNews && [h("h2", { class: "part" }, "Related"), notices(result), rows]));
}

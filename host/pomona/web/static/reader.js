// The reading pane: any item, from any app, as its tools give it.
import { call, host, request } from "./api.js";
import { conversation } from "./conversation.js";
import { h, languageOf, outward, show } from "./dom.js";
import { fields } from "./fields.js";
import { loading, row } from "./parts.js";
import { badge, counted, fileSize, notice, notices } from "./words.js";

const pane = document.getElementById("reader");
const CHAT_GETTER = "apple_messages_get_message";
const FILE_READER = "apple_read_attachment";
const NEIGHBOURS = 6;
const RELATED = 4;
const SLOW_MS = 200;
const QUOTED_LINES = /((?:^>.*\n?)+)/m;
const TICK_BOX = /^\[([ x])\] /;

let wanted; // stands for the newest request, so that an older one's answer is dropped

// Shows `hit.ref`, with the attachment open if the hit is in one. `opener` is marked as the item being read.
export async function read(hit, opener) {
  const turn = (wanted = {});
  const surface = hit.ref.split(":")[0];
  if (opener) {
    unmark();
    opener.setAttribute("aria-current", "true");
  }
  const present = (url, ...content) => {
    if (wanted !== turn) return;
    const label = url?.startsWith("http") ? "Open page" : "Open in app";
    const open = url && outward(url, { class: "button", "data-open": "", title: url }, label);
    const close = h("button", { class: "button", onclick: closeReader }, "Close");
    show(pane, h("header", null, badge(surface), h("span", { class: "spacer" }), open, close), content);
    pane.hidden = false;
    pane.scrollTop = 0;
    pane.querySelector(".this")?.scrollIntoView({ block: "nearest" });
  };
  const slow = setTimeout(() => present(hit.url, loading()), SLOW_MS);
  const item = await fetchItem(hit.ref);
  const content = item.error ? notices(item) : await page(item, hit);
  clearTimeout(slow);
  const others = h("section", { class: "related" });
  present(item.url ?? hit.url, content, others);
  if (!item.error && host.tools.includes("apple_related"))
    setTimeout(() => wanted === turn && related(others, hit.ref), SLOW_MS);
}

// Gives whether there was anything to close.
export function closeReader() {
  const wasOpen = !pane.hidden;
  if (pane.contains(document.activeElement)) document.querySelector("main [aria-current=true]")?.focus();
  wanted = undefined;
  pane.hidden = true;
  unmark();
  return wasOpen;
}

const unmark = () =>
  document.querySelectorAll("[aria-current=true]").forEach((node) => node.removeAttribute("aria-current"));
const isChat = (ref) => ref.startsWith("messages:") && host.tools.includes(CHAT_GETTER);

async function fetchItem(ref, cursor) {
  if (isChat(ref)) return call(CHAT_GETTER, { ref, cursor, around: NEIGHBOURS });
  const { items, ...result } = await call("apple_get", { refs: [ref], cursor });
  return { ...items?.[0], ...result };
}

async function page(item, hit) {
  const title = item.title ?? item.chat;
  const top = [
    title && h("h1", { lang: languageOf(title) }, title),
    notices(item),
    item.problem && !item.degraded && notice(item.problem),
  ];
  const text = await paged(item, (cursor) => fetchItem(hit.ref, cursor));
  const files = attachments(item, hit.attachment);
  if (isChat(hit.ref) && !item.title) return [top, conversation(item, text, read), files];
  return [top, fields(item, read), pictures(item, title), files, text];
}

// A text, and a button for the rest of it.
async function paged(item, fetchMore) {
  const onclick = async ({ currentTarget: button }) => {
    button.disabled = true;
    const next = await fetchMore(item.next_cursor);
    button.replaceWith(h("div", null, notices(next), await paged(next, fetchMore)));
  };
  if (item.next_cursor) return [await body(item), h("button", { class: "button more", onclick }, "Read on")];
  return [await body(item), item.truncated && notice("The text is cut here. The app has the rest.")];
}

async function body({ text, format, title }) {
  if (!text) return null;
  const lang = languageOf(text);
  const { tree } = format === "markdown" ? await request("/api/markdown", { text }) : {};
  if (!tree) return h("div", { class: "body plain", lang }, text.split(QUOTED_LINES).map(dimOdd));
  const node = h("div", { class: "body", lang }, tree.map(build));
  if (node.firstChild?.textContent === title) node.firstChild.remove();
  return node;
}

const dimOdd = (part, at) => (at % 2 ? h("span", { class: "quoted" }, part) : part);

function build(node) {
  if (typeof node === "string") return node;
  const [tag, attributes, ...children] = node;
  if (tag === "a") return outward(attributes.href, { title: attributes.href }, children.map(build));
  const box = tag === "li" && typeof children[0] === "string" && children[0].match(TICK_BOX);
  if (!box) return h(tag, attributes, children.map(build));
  const tick = h("span", { class: "tick", role: "img", "aria-label": box[1] === "x" ? "done" : "to do" });
  return h("li", { class: "task" }, tick, children[0].slice(box[0].length), children.slice(1).map(build));
}

function attachments(item, found) {
  const listed = Array.isArray(item.attachments) ? item.attachments : [];
  const files = found && !listed.some((file) => file.ref === found.ref) ? [found, ...listed] : listed;
  const unlisted = (item.total_attachments ?? 0) - files.length;
  return [
    files.map((file) => attachment(file, Boolean(found) && file.ref === found.ref)),
    unlisted > 0 && h("p", { class: "quiet" }, `And ${counted(unlisted, "other")}.`),
  ];
}

function attachment(file, open) {
  const about = [file.size > 0 && fileSize(file.size), file.downloaded === false && "not downloaded"].filter(Boolean);
  const label = [`📎 ${file.name ?? "Attachment"} `, h("span", { class: "quiet" }, about.join(" · "))];
  if (!file.ref || !host.tools.includes(FILE_READER)) return h("p", { class: "file" }, label);
  const content = h("div");
  const node = h("details", { class: "file", open }, h("summary", null, label), content);
  const load = async (page) => {
    const fetchText = (cursor) => call(FILE_READER, { ref: file.ref, cursor, page });
    show(content, loading());
    const result = await fetchText();
    const text = await paged(result, fetchText);
    show(content, notices(result), pictures(result, file.name), pageButtons(result, load), text);
  };
  node.addEventListener("toggle", () => load(), { once: true });
  return node;
}

const pictures = (result, name) =>
  result.picture_urls?.map((src) => h("img", { class: "picture", src, alt: name ?? "Picture" }));

function pageButtons({ page, next_page, scanned_pages }, load) {
  const wanted = scanned_pages ?? [page > 1 && page - 1, next_page].filter(Boolean);
  return wanted.map((each) => h("button", { class: "button more", onclick: () => load(each) }, `Page ${each}`));
}

async function related(node, ref) {
  const result = await call("apple_related", { ref, limit: RELATED });
  if (result.items?.length === 0 && !result.degraded) return;
  const rows = result.items?.map((item) => row({ ...item, match: item.why[0] }));
  show(node, h("h2", { class: "part" }, "Related"), notices(result), rows);
}

// A mail among the others of its thread, and its links.
import { call, host } from "./api.js";
import { h, languageOf, outward } from "./dom.js";
import { counted, longDate } from "./words.js";

const THREAD_READER = "apple_mail_get_thread";
const MAX_PAGES = 10;
const OPENING_CHARS = 400;

// Gives `{others, unlisted}`, or nothing for an item that is no mail.
export async function fetchThread(ref, options) {
  if (!ref.startsWith("mail:") || !host.tools.includes(THREAD_READER)) return;
  const all = [];
  let page = {};
  for (let left = MAX_PAGES; left > 0; left--) {
    page = await call(THREAD_READER, { ref, cursor: page.next_cursor }, options);
    all.push(...(page.items ?? []));
    if (!page.next_cursor) break;
  }
  return { others: all.filter((each) => each.ref !== ref), unlisted: (page.total ?? 0) - all.length };
}

// `content` is the mail's own. `read(item)` opens another.
export function inThread(mail, content, read) {
  const others = mail.thread?.others.filter((each) => !mail.url || each.url !== mail.url) ?? [];
  if (!others.length) return content;
  const letter = (each) =>
    h(
      "button",
      { class: "row", onclick: () => read({ ref: each.ref }) },
      h(
        "span",
        { class: "line" },
        h("strong", null, each.from?.replace(/ <[^<>]*>$/, "")),
        h("time", null, each.date && longDate(each.date)),
      ),
      h("span", { class: "snippet", lang: languageOf(each.text) }, each.text?.slice(0, OPENING_CHARS)),
    );
  const isEarlier = (each) => new Date(each.date) <= new Date(mail.date);
  return h(
    "div",
    { class: "thread" },
    others.filter(isEarlier).map(letter),
    h("div", { class: "this" }, content),
    others.filter((each) => !isEarlier(each)).map(letter),
    mail.thread.unlisted > 0 && h("p", { class: "quiet" }, `And ${counted(mail.thread.unlisted, "later message")}.`),
  );
}

// Each says where it leads, since a stranger chose its words.
export function links({ links: given, total_links: total }) {
  const listed = Array.isArray(given) ? given.filter((each) => each.site || URL.canParse(each.url)) : [];
  const entry = ({ text, url, site }) => {
    const where = site ?? (new URL(url).host || url);
    const note = [text && where, !url && "too long to show here"].filter(Boolean).map((each) => ` · ${each}`);
    const label = url ? outward(url, { title: url }, text ?? url) : (text ?? where);
    return h("li", null, label, h("span", { class: "quiet" }, note));
  };
  if (!listed.length) return null;
  const count = total ? `${listed.length} of ${counted(total, "link")}` : counted(listed.length, "link");
  return h("details", { class: "file links", open: true }, h("summary", null, count), h("ul", null, listed.map(entry)));
}

// The reading pane: any item, from any app, as apple_get gives it.
import { call, newestOnly, request } from "./api.js";
import { h, languageOf, outward, show } from "./dom.js";
import { badge, capitalised, longDate, notices } from "./words.js";

const pane = document.getElementById("reader");
const SHOWN_ELSEWHERE = new Set(
  "ref surface title url text format truncated next_cursor total_chars degraded revision snippet".split(" "),
);
const NOT_FOR_PEOPLE = /(^|_)(id|ref|source|refs)$/;
const ISO_DATE = /^\d{4}-\d\d-\d\d(T[\d:]+[+-][\d:]+)?$/;
const TICK_BOX = /^\[([ x])\] /;

const fetchItem = newestOnly(async (ref) => {
  const result = await call("apple_get", { refs: [ref] });
  return { result, item: result.items?.[0], text: await body(result.items?.[0]) };
});

export async function read(ref, opener) {
  document.querySelectorAll("[aria-current=true]").forEach((node) => node.removeAttribute("aria-current"));
  opener?.setAttribute("aria-current", "true");
  const { result, item, text } = await fetchItem(ref);
  const close = h("button", { class: "button", onclick: closeReader }, "Close");
  const open = item?.url && outward(item.url, { class: "button", "data-open": "" }, "Open in app");
  show(
    pane,
    h("header", null, badge(ref.split(":")[0]), h("span", { class: "spacer" }), open, close),
    notices(result),
    item && [
      item.title && h("h1", { lang: languageOf(item.title) }, item.title),
      fields(item),
      text,
      rest(ref, item),
    ],
  );
  pane.hidden = false;
  pane.scrollTop = 0;
}

export function closeReader() {
  pane.hidden = true;
  document.querySelector("[aria-current=true]")?.removeAttribute("aria-current");
}

async function body(item) {
  if (!item?.text) return null;
  const lang = languageOf(item.text);
  if (item.format !== "markdown") return h("div", { class: "body plain", lang }, item.text);
  const { tree = [] } = await request("/api/markdown", { text: item.text });
  const node = h("div", { class: "body", lang }, tree.map(build));
  if (node.firstChild?.textContent === item.title) node.firstChild.remove();
  return node;
}

function rest(ref, item) {
  if (!item.next_cursor) return null;
  const onclick = async ({ currentTarget: button }) => {
    const result = await call("apple_get", { refs: [ref], cursor: item.next_cursor });
    const next = result.items?.[0];
    button.replaceWith(h("div", null, notices(result), next && [await body(next), rest(ref, next)]));
  };
  return h("button", { class: "button more", onclick }, "Read on");
}

function build(node) {
  if (typeof node === "string") return node;
  const [tag, attributes, ...children] = node;
  if (tag === "a") return outward(attributes.href, { title: attributes.href }, children.map(build));
  const box = tag === "li" && typeof children[0] === "string" && children[0].match(TICK_BOX);
  if (!box) return h(tag, attributes, children.map(build));
  const tick = h("span", { class: "tick", role: "img", "aria-label": box[1] === "x" ? "done" : "to do" });
  return h("li", { class: "task" }, tick, children[0].slice(box[0].length), children.slice(1).map(build));
}

// Whatever else the plugin gave, so that a third party's items read as well as Apple's.
function fields(item) {
  const shown = Object.entries(item)
    .filter(([name, value]) => !SHOWN_ELSEWHERE.has(name) && !NOT_FOR_PEOPLE.test(name) && value !== false)
    .map(([name, value]) => [name, field(value)])
    .filter(([, value]) => value.length !== 0);
  return h("dl", null, shown.map(([name, value]) => [h("dt", null, capitalised(name)), h("dd", null, value)]));
}

function field(value) {
  if (Array.isArray(value) && value.some((each) => typeof each === "object")) {
    return value.map((each) => h("div", null, field(each)));
  }
  if (Array.isArray(value)) return value.map(field).join(", ");
  if (typeof value !== "object") return value === true ? "Yes" : ISO_DATE.test(value) ? longDate(value) : String(value);
  const parts = Object.entries(value).filter(([name, each]) => !NOT_FOR_PEOPLE.test(name) && name !== "url" && each);
  const text = parts.map(([name, each]) => (each === true ? capitalised(name) : flat(field(each)))).join(" · ");
  return value.ref ? h("button", { class: "mention", onclick: () => read(value.ref) }, text) : text;
}

const flat = (shown) => [shown].flat().map((each) => each.textContent ?? each).join(", ");

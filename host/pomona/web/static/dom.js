// All of the page is built here from nodes and text, so nothing that a stranger wrote can become markup.

const SVG = "http://www.w3.org/2000/svg";
// What a stranger's link may lead to: the web, and the apps that only show something or ask before they act.
const SAFE = /^(https?|mailto|tel|sms|message|notes|applenotes|x-apple-reminderkit|x-apple\.systempreferences):$/;
const RUNS_CODE = /^(javascript|data|vbscript|blob|file):$/;

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (typeof value === "function") node.addEventListener(name.slice(2), value);
    else if (name === "vars") for (const [key, each] of Object.entries(value)) node.style.setProperty(`--${key}`, each);
    else if (value !== undefined && value !== null && value !== false) node.setAttribute(name, value);
  }
  node.append(...present(children));
  return node;
}

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

export const h = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes, ...children) => fill(document.createElementNS(SVG, tag), attributes, children);
export const show = (node, ...children) => node.replaceChildren(...present(children));

// A link in an item's text. An address of any other scheme stays text.
export const outward = (address, attributes, ...children) =>
  link(address, (scheme) => SAFE.test(scheme), attributes, children) ?? h("span", null, children);

// The link that a plugin gives into its own app, whose scheme only it knows. None, if it could run code.
export const appLink = (address, attributes, ...children) =>
  link(address, (scheme) => !RUNS_CODE.test(scheme), attributes, children);

function link(address, isAllowed, attributes, children) {
  // A browser takes the colon in Contacts' `addressbook://ID:ABPerson` for a port's, and refuses the address.
  const url = address.replace(/^(addressbook:\/\/[^:/]+):/, "$1%3A");
  const scheme = URL.canParse(url) ? new URL(url).protocol : "javascript:";
  if (!isAllowed(scheme)) return null;
  const target = scheme.startsWith("http") ? "_blank" : null;
  return h("a", { href: url, target, rel: "noopener noreferrer", ...attributes }, children);
}

// Han characters are drawn differently in each language, and the browser must be told which.
export function languageOf(text = "") {
  if (/[\u3041-\u30ff]/.test(text)) return "ja";
  if (/[\uac00-\ud7af]/.test(text)) return "ko";
  return /[\u3400-\u9fff]/.test(text) ? "zh" : null;
}

export function debounced(act, milliseconds) {
  let timer;
  const soon = () => {
    soon.cancel();
    timer = setTimeout(act, milliseconds);
  };
  soon.cancel = () => clearTimeout(timer);
  return soon;
}

// After `redraw`, the focus is where it was: on the same node, on the one with its `data-key`, or on the item in its place.
export function keepingFocus(node, redraw) {
  const all = (selector) => [...node.querySelectorAll(selector)];
  const [active, wasInside] = [document.activeElement, node.contains(document.activeElement)];
  const place = all("[data-item]").indexOf(active);
  redraw();
  if (!wasInside) return;
  const twin = all("[data-key]").find((each) => each.dataset.key === active.dataset.key);
  const successor = place >= 0 ? (all("[data-item]")[place] ?? all("[data-item]").at(-1)) : twin;
  (active.isConnected ? active : successor)?.focus({ preventScroll: true });
}

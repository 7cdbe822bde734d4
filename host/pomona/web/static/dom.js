// All of the page is built here from nodes and text, so nothing that a stranger wrote can become markup.

const SVG = "http://www.w3.org/2000/svg";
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

// A link that leaves Pomona. An address that could run code stays text.
export function outward(address, attributes, ...children) {
  // A browser takes the colon in Contacts' `addressbook://ID:ABPerson` for a port's, and refuses the address.
  const url = address.replace(/^(addressbook:\/\/[^:/]+):/, "$1%3A");
  const scheme = URL.canParse(url) ? new URL(url).protocol : "javascript:";
  if (RUNS_CODE.test(scheme)) return h("span", null, children);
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
  return () => {
    clearTimeout(timer);
    timer = setTimeout(act, milliseconds);
  };
}

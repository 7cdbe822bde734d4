// Finding a query's words in a text, to mark them and to open at them.
import { h } from "./dom.js";

const STOP_WORDS = new Set("the and for are was what did about with that this how why who when where does".split(" "));
const UNSPACED = /[\u3041-\u30ff\u3400-\u9fff\uac00-\ud7af]/;
const MARKDOWN_ONLY = /\]\([^)\s]*\)|\[[ x]\]/g;
const ANCHOR_LETTERS = 24;

export function pattern(query = "") {
  const pieces = (query.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).flatMap((word) => {
    if (UNSPACED.test(word)) return [...word].map((_, at) => word.slice(at, at + 2)).slice(0, word.length - 1 || 1);
    if (word.length < 3 || STOP_WORDS.has(word)) return [];
    return `(?<![\\p{L}])${word.length > 4 ? word.replace(/(ing|ed|es|s|e|y)$/, "") : word}\\p{Script=Latin}*`;
  });
  return pieces.length ? new RegExp(`(${pieces.join("|")})`, "iu") : null;
}

export function marked(text = "", query = "") {
  const words = pattern(query);
  return words ? text.split(words).map((part, at) => (at % 2 ? h("mark", null, part) : part)) : text;
}

// An excerpt with its checklist items drawn, and the query's words marked.
export const highlighted = (text = "", query = "") =>
  marked(text.replaceAll("- [ ] ", "○ ").replaceAll("- [x] ", "✓ "), query);

// What a snippet, the Markdown that it is from and the page drawn from that all have in common.
const letters = (text) =>
  text
    .replace(MARKDOWN_ONLY, "")
    .toLowerCase()
    .replace(/[^\p{L}]/gu, "");

// A few letters that tell where in its item a snippet's match is.
export function anchorOf(snippet = "", query = "") {
  const words = pattern(query);
  return letters(snippet.slice(Math.max(words ? snippet.search(words) : 0, 0))).slice(0, ANCHOR_LETTERS);
}

// A bookmark has only the query to go by.
export const reaches = (text, anchor, query) =>
  anchor ? letters(text).includes(anchor) : (pattern(query)?.test(text) ?? true);

// Where the anchor, or else the first marked word, is drawn in `node`.
export function placeOfMatch(node, anchor) {
  const [walker, starts] = [document.createTreeWalker(node, NodeFilter.SHOW_TEXT), []];
  let all = "";
  while (anchor && walker.nextNode()) {
    starts.push([all.length, walker.currentNode]);
    all += letters(walker.currentNode.data);
  }
  const found = anchor ? all.indexOf(anchor) : -1;
  if (found < 0) return node.querySelector("mark")?.getBoundingClientRect();
  const [start, text] = starts.findLast(([at]) => at <= found);
  const letter = [...text.data.matchAll(/\p{L}/gu)][found - start];
  const range = new Range();
  range.setStart(text, letter?.index ?? 0);
  range.setEnd(text, text.length);
  return range.getClientRects()[0];
}

// The names that a few typed letters may be the start of.
import { call, host, request } from "./api.js";

const CONTACTS = "apple_contacts_search_contacts";
const CONSIDERED = 30;
const MAX_NAMES = 8;

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().trim();
const wordsOf = (text) => folded(text).split(/[^\p{L}\p{N}]+/u).filter(Boolean);

// Gives the `name` to search by, and the `others` that were as likely. With none known, it is what was typed.
export async function complete(kind, typed, apps) {
  const names = kind === "folder" ? await folders(typed, apps) : await people(typed);
  const exact = names.find((name) => folded(name) === folded(typed));
  return { name: exact ?? names[0] ?? typed, others: exact ? [] : names.slice(1), known: names.length > 0 };
}

const folders = async (text, apps) => (await request("/api/folders", { text, apps })).names ?? [];

// Those with a card, or else those who wrote. A whole word needs no card: "amazon" then finds all who go by it.
async function people(typed) {
  const starts = wordsOf(typed);
  if (folded(typed) === "me" || !starts.length || /[@\d]/.test(typed)) return [];
  const fits = (name) => name && starts.every((start) => wordsOf(name).some((word) => word.startsWith(start)));
  const isWhole = (name) => starts.every((start) => wordsOf(name).includes(start));
  const named = async (tool, key) => {
    const { items = [] } = host.tools.includes(tool) ? await call(tool, { query: typed, limit: CONSIDERED }, { poll: true }) : {};
    const names = [...new Set(items.map(key).filter(fits))];
    return names.sort((one, other) => isWhole(other) - isWhole(one)).slice(0, MAX_NAMES);
  };
  const carded = await named(CONTACTS, (card) => card.name ?? card.title);
  if (carded.length) return carded;
  const senders = await named("apple_search", (hit) => hit.from);
  return senders.some(isWhole) ? [typed] : senders;
}

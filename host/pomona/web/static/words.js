// How results are put into words.
import { h } from "./dom.js";

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1).replaceAll("_", " ");

export const badge = (surface) => h("span", { class: "badge", "data-surface": surface }, capitalised(surface));

// A bare day is that day in every zone.
const parsed = (iso) => new Date(iso.length === 10 ? `${iso}T00:00` : iso);

export function shortDate(iso) {
  if (!iso) return "";
  const [date, now] = [parsed(iso), new Date()];
  if (iso.length > 10 && date.toDateString() === now.toDateString()) return clock(date);
  const year = date.getFullYear() === now.getFullYear() ? undefined : "numeric";
  return date.toLocaleDateString(undefined, { day: "numeric", month: "short", year });
}

export const longDate = (iso) =>
  parsed(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: iso.length > 10 ? "short" : undefined });

export const clock = (date) => date.toLocaleTimeString(undefined, { hour: "numeric", minute: "2-digit" });

// What a result lacks, or why it failed. The details fold away, so that the results stay in view.
export function notices(result) {
  if (result.error) return h("p", { class: "notice failed", role: "alert" }, h("b", null, result.error), " ", result.hint);
  const gaps = result.degraded ?? [];
  if (!gaps.length) return null;
  const summary = gaps.length === 1 ? gaps[0].reason : `Incomplete: ${gaps.map((gap) => gap.capability).join(", ")}`;
  const details = gaps.map((gap) => h("p", null, gaps.length > 1 && `${gap.reason} `, gap.hint));
  const toControl = h("a", { href: "#control" }, "Open Control");
  return h("details", { class: "notice" }, h("summary", null, summary), details, toControl);
}

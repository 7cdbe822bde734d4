// How results are put into words.
import { h, outward } from "./dom.js";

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

export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

// Few chat messages, and not all notes, have a title.
export const titleOf = (item) =>
  item.title ?? item.from ?? item.subject ?? (item.surface === "messages" ? "Message" : "Untitled");

export function fileSize(bytes) {
  if (bytes < 1e3) return counted(bytes, "byte");
  return bytes < 1e6 ? `${Math.round(bytes / 1e3)} KB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

// Errors and hints are worded for a terminal: commands between backticks, and a command that opens a settings pane.
export function prose(text = "") {
  return text.split(/`([^`]+)`|\(open "(x-apple\.systempreferences:[^"]+)"\)/).map((part, at) => {
    if (!part || at % 3 === 0) return part;
    return at % 3 === 1 ? h("code", null, part) : ["(", outward(part, null, "open it"), ")"];
  });
}

export const notice = (...children) => h("p", { class: "notice", role: "status" }, children);

// What a result lacks, or why it failed. The details fold away, so that the results stay in view.
export function notices(result) {
  if (result.error) {
    return h(
      "p",
      { class: "notice failed", role: "alert" },
      h("b", null, prose(result.error)),
      " ",
      prose(result.hint),
    );
  }
  const stale =
    result.state === "refreshing" && notice("This predates your latest changes. A new result is being made.");
  const gaps = result.degraded ?? [];
  if (!gaps.length) return stale;
  const [first, ...others] = new Set(gaps.map((gap) => gap.reason));
  const summary = [h("b", null, "Incomplete. "), prose(first), others.length > 0 && ` And ${others.length} more.`];
  const details = gaps.map((gap) => h("p", null, gap.reason !== first && [prose(gap.reason), " "], prose(gap.hint)));
  const toControl = location.hash !== "#control" && h("a", { href: "#control" }, "Open Control");
  return [stale, h("details", { class: "notice" }, h("summary", null, summary), details, toControl)];
}

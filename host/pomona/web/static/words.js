// How results are put into words.
import { viewName } from "./address.js";
import { host } from "./api.js";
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

// "Today", "Tomorrow", or the day with its weekday.
export function dayName(iso, { notBefore = 0 } = {}) {
  const [date, now] = [new Date(Math.max(parsed(iso), notBefore)), new Date()];
  const days = ["Today", "Tomorrow"].find(
    (_, ahead) => new Date(now.getFullYear(), now.getMonth(), now.getDate() + ahead).toDateString() === date.toDateString(),
  );
  return days ?? date.toLocaleDateString(undefined, { weekday: "long", day: "numeric", month: "long" });
}

// A birthday without a year, `--01-15`. The year 2000 has every day.
export const dayOfYear = (text) =>
  parsed(`2000${text.slice(1)}`).toLocaleDateString(undefined, { day: "numeric", month: "long" });

export const clock = (date) => date.toLocaleTimeString(undefined, { hour: "numeric", minute: "2-digit" });

export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

// Few chat messages, and not all notes, have a title.
export const titleOf = (item) =>
  item.title ?? item.from ?? item.subject ?? (item.surface === "messages" ? "Message" : "Untitled");

export function fileSize(bytes) {
  if (bytes < 1e3) return counted(bytes, "byte");
  return bytes < 1e6 ? `${Math.round(bytes / 1e3)} KB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

// What a tool does, from its name: "Notes: create note".
export function toolWords(tool) {
  const name = tool.replace(/^apple_/, "");
  const app = host.surfaces.find((each) => name.startsWith(`${each}_`));
  return app ? `${capitalised(app)}: ${name.slice(app.length + 1).replaceAll("_", " ")}` : capitalised(name);
}

// Errors and hints are also worded for an agent. Its advice is left out, and no ref or tool's name is shown.
function forPeople(text) {
  const ref = new RegExp(`(the ref )?["“']?\\b(${host.surfaces.join("|") || "\\0"}):[^\\s/"”'][^\\s"”']*["”']?`, "g");
  const [first = "", ...rest] = text.replace(/\bapple_(\w+_)?diagnostics\b/g, "Control").split(/(?<=[.?!]) (?=[A-Za-z])/);
  const isAdvice = (sentence) => /^(Pass|Call) |\bapple_\w+|\bref\b/.test(sentence.replace(ref, ""));
  const kept = [/^(Pass |Call |Use apple_|apple_\w+ (?!failed))/.test(first) ? "" : first, ...rest.filter((each) => !isAdvice(each))];
  return kept
    .join(" ")
    .replace(ref, "that item")
    .replace(/\bapple_\w+/g, (tool) => `“${toolWords(tool)}”`)
    .replace("`scanned_pages`", "scanned pages");
}

// Commands stand between backticks, and one that opens a settings pane becomes a link.
export function prose(text = "") {
  return forPeople(text).split(/`([^`]+)`|\(open "(x-apple\.systempreferences:[^"]+)"\)/).map((part, at) => {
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
  const toControl = viewName() !== "control" && h("a", { href: "#control" }, "Open Control");
  return [stale, h("details", { class: "notice" }, h("summary", null, summary), details, toControl)];
}

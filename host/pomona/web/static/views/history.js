// Control's two records: what clients have called, and the writes that can be undone.
import { call } from "../api.js";
import { h } from "../dom.js";
import { button, entry, quiet } from "../parts.js";
import { capitalised, clock, counted, longDate, notices, prose, toolWords } from "../words.js";

const STATUSES = { partial: "Partly undone", undoing: "Being undone, or no answer came", unknown: "Outcome unknown" };

// The ids of the undos under way. They outlive the view, as the undos do.
export const undoing = new Set();

function undoButton({ id, title, status }, act) {
  const onclick = () => {
    if (undoing.has(id)) return;
    undoing.add(id);
    for (const each of document.querySelectorAll(`[data-undo="${id}"]`))
      Object.assign(each, { disabled: true, textContent: "Undoing…" });
    act(call("apple_undo", { id, confirm: true }).finally(() => undoing.delete(id)));
  };
  const label = undoing.has(id) ? "Undoing…" : status === "partial" ? "Undo the rest" : "Undo";
  return button(label, onclick, { "data-undo": id, "data-key": id, disabled: undoing.has(id), title });
}

// What an undo did not reverse, by name.
export function whatIsLeft({ status, undid, items = [], undoable, warning, note }) {
  if (!undid || status === "undone") return null;
  const left = items.filter((item) => ["failed", "unknown", "partial", "unverified"].includes(item.status));
  const reason = ({ title, error }) => h("li", null, h("b", null, title ?? "An item"), " ", prose(error));
  const summary = status === "unverified" ? "The app has not confirmed the undo of" : "Only partly undone";
  return h(
    "div",
    { class: "notice", role: "status" },
    `${summary}: ${undid}. `,
    left.length > 0 && [`${counted(left.length, "item")} left:`, h("ul", null, left.map(reason))],
    prose(warning ?? note),
    undoable ? " Put that right, then choose Undo the rest." : " Look at it in its app.",
  );
}

export function undoRows(page, act) {
  if (page.error) return notices(page);
  const rows = page.items.map((write) => {
    const canUndo = write.undoable || undoing.has(write.id);
    const status = (!canUndo || write.status === "partial") && (STATUSES[write.status] ?? capitalised(write.status));
    return entry(
      h("span", { class: "grow" }, write.title),
      h("time", null, longDate(write.date)),
      status && h("span", { class: "quiet" }, status),
      canUndo && undoButton(write, act),
    );
  });
  if (!rows.length) return entry(quiet("None in the last 30 days."));
  return [rows, page.truncated && entry(quiet("There are older ones, which an agent can list and undo."))];
}

// The activity keeps no content. Beside an Undo, the item's name comes from the history of writes.
export function activityRows(calls, { items: writes = [] }, act) {
  const rows = calls.map((each) => {
    const write = each.tool !== "apple_undo" && writes.find(({ id }) => id === each.undo_id);
    const canUndo = write && (write.undoable || undoing.has(write.id));
    return entry(
      h("span", { class: "name" }, each.client),
      h("span", { class: "grow", title: each.tool }, canUndo ? write.title : toolWords(each.tool)),
      canUndo && undoButton(write, act),
      h("span", { class: "state", "data-state": each.outcome }, each.outcome.replace("_", " ")),
      h("time", null, `${Math.round(each.ms)} ms · ${clock(new Date(each.time * 1000))}`),
    );
  });
  return rows.length ? rows : entry(quiet("No calls yet. Only names and times are kept, never arguments or content."));
}

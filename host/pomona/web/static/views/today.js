// Where the day starts: what is coming, what is owed, what was missed, and the standing watches.
import { amend, asked } from "../address.js";
import { call } from "../api.js";
import { h, show } from "../dom.js";
import { list } from "../list.js";
import { actionable, button, heading, picker, row } from "../parts.js";
import { capitalised, clock, counted, dayName, longDate, notice, notices, prose, shortDate } from "../words.js";

const PAGE = 6;
const SINCE = [
  ["", "Since yesterday"],
  ["-3d", "Past three days"],
  ["-7d", "Past week"],
  ["-14d", "Past two weeks"],
];
const SNOOZES = { tomorrow: "Tomorrow", "next week": "Next week", "next month": "Next month" };
const LOOPS = {
  unanswered: "asked you",
  my_promise: "you promised",
  overdue: "overdue",
  unticked: "not ticked off",
  action_item: "action item",
  no_reply: "no reply yet",
  their_promise: "promised you",
};
const MACHINES = { transaction: "receipt or booking", code: "sign-in code" };

export function todayView(node) {
  const [gaps, message] = [h("div"), h("div", { class: "message" })];
  const [lacking, lists] = [new Map(), new Map()];
  const parts = Object.fromEntries(["coming", "owed", "awaited", "aside", "missed", "watches"].map((name) => [name, h("div")]));

  // The parts mostly lack the same things, which are said once.
  function fill(name, tool, given, draw, nothing, { around = () => null, ...options } = {}) {
    const fetchPage = async (cursor) => {
      const page = await call(tool, { ...given, cursor }, { poll: true });
      return { ...page, truncated: Boolean(page.next_cursor) };
    };
    const report = (page) => {
      lacking.set(name, page.degraded ?? []);
      show(gaps, notices({ degraded: [...new Map([...lacking.values()].flat().map((gap) => [gap.reason, gap])).values()] }));
    };
    const none = (page) => h("p", { class: "aside" }, page.degraded ? "Nothing in what could be read." : nothing);
    const frame = (page, items) => [items ?? none(page), around(page)];
    lists.set(name, list(parts[name], fetchPage, draw, null, { grows: true, gaps: report, frame, ...options }));
  }
  const reload = (...names) => Promise.all(names.map(async (name) => (await lists.get(name))?.reload()));

  async function settle(loop, given) {
    const result = await call("apple_dismiss_loop", { id: loop.id, ...given });
    const words = result.until ? `Snoozed until ${shortDate(result.until.slice(0, 10))}` : capitalised(result.status ?? "");
    const undo = !given.restore && button("Undo", () => settle(loop, { restore: true }));
    const close = button("Close", () => show(message));
    show(message, result.error ? notices(result) : notice(h("span", { class: "grow" }, `${words}: “${loop.quote}”`), undo, close));
    if (!result.error) (undo || close).focus({ preventScroll: true });
    await reload("owed", "awaited", "aside", "missed");
  }
  async function stopWatching({ id }) {
    show(message, notices(await call("apple_watch", { action: "remove", id })));
    await reload("watches");
  }

  const loops = (name, given, draw, nothing) => fill(name, "apple_open_loops", { ...given, limit: PAGE }, draw, nothing);
  const open = (loop) => actionable(loopRow(loop), loopActions(loop, settle));
  const setAside = (loop) => actionable(loopRow(loop), button("Restore", () => settle(loop, { restore: true })));
  const missed = () =>
    fill("missed", "apple_catch_up", { after: asked().since, limit: PAGE }, conversationRow, "Nobody wrote to you.", {
      around: otherNews,
    });
  const since = picker("Since", SINCE, asked().since ?? "", (value) => {
    amend({ since: value });
    missed();
  });
  const folded = (title, name, load) => {
    const fold = h("details", { class: "fold" }, h("summary", null, title), parts[name]);
    fold.addEventListener("toggle", load, { once: true });
    return fold;
  };
  const section = (name, title, tool, ...more) =>
    h("section", { class: name }, h("header", null, h("h2", null, title), tool), parts[name], more);

  show(
    node,
    heading("Today", new Date().toLocaleDateString(undefined, { weekday: "long", day: "numeric", month: "long" })),
    gaps,
    h(
      "div",
      { class: "board" },
      section("coming", "Coming up"),
      section(
        "owed",
        "You may owe",
        null,
        folded("Waiting on others", "awaited", () => loops("awaited", { owed_by: "them" }, open, "Nobody seems to owe you anything.")),
        folded("Dismissed and snoozed", "aside", () => loops("aside", { dismissed: true }, setAside, "None.")),
      ),
      section("missed", "You missed", since),
      section("watches", "Watches"),
    ),
    message,
  );
  fill("coming", "apple_upcoming", { limit: PAGE + 2 }, planRow, "Nothing in the next 30 days.", {
    group: ({ start }) => dayName(start, { notBefore: new Date() }),
  });
  loops("owed", { owed_by: "me" }, open, "Nothing that Pomona can see.");
  missed();
  const noWatches = "None. Search for something, and choose Watch to be told when more of it arrives.";
  fill("watches", "apple_watch", { action: "list" }, (watch) => watchRow(watch, stopWatching), noWatches);
}

function planRow(plan) {
  const isBooking = !["event", "reminder"].includes(plan.kind);
  const began = plan.end && dayName(plan.start) !== dayName(plan.start, { notBefore: new Date() });
  const timed = plan.start.length > 10 && clock(new Date(plan.start));
  const notes = [
    isBooking && plan.kind.replaceAll("_", " "),
    plan.location,
    plan.code,
    plan.changed_from && `was ${longDate(plan.changed_from)}`,
    plan.later && `they wrote again: “${plan.later.quote}”`,
    plan.calendar_has && `your calendar has ${longDate(plan.calendar_has)}`,
    plan.booking_cancelled && "its booking was cancelled",
    plan.booking_moved && `its booking moved to ${longDate(plan.booking_moved.start)}`,
  ];
  const when = began ? `Until ${shortDate(plan.end)}` : timed || (plan.kind === "event" ? "All day" : "");
  return row({ ...plan, snippet: plan.quote === plan.title ? undefined : plan.quote }, "", { when, notes });
}

const dueWords = (due) => due && `due ${shortDate(due)}`.replaceAll(" ", "\u00a0");

function loopRow(loop) {
  const people = loop.from ?? loop.to?.join(", ");
  const title = people ?? loop.title ?? loop.quote;
  const notes = [
    LOOPS[loop.kind] ?? loop.kind.replaceAll("_", " "),
    dueWords(loop.due),
    loop.until && `back on ${shortDate(loop.until)}`,
    people && loop.title,
  ];
  return row({ ref: loop.ref, title, date: loop.date, snippet: loop.quote !== title ? loop.quote : undefined }, "", { notes });
}

function loopActions(loop, settle) {
  const times = Object.entries(SNOOZES).map(([until, label]) => button(label, () => settle(loop, { until })));
  const choices = h("span", { class: "actions", hidden: true }, times);
  const toggle = ({ currentTarget }) => {
    choices.hidden = !choices.hidden;
    currentTarget.ariaExpanded = String(!choices.hidden);
  };
  return [button("Dismiss", () => settle(loop, {})), button("Snooze", toggle, { "aria-expanded": "false" }), choices];
}

function conversationRow({ ref, from, title, date, category, asks, last, my_last: mine, ...counts }) {
  const notes = [
    asks && "asks you",
    dueWords(counts.due),
    counts.count && counted(counts.count, "message"),
    counts.unread && `${counts.unread} unread`,
    title,
  ];
  return row({ ref, title: from, date, category, snippet: asks ?? last ?? (mine && `You: ${mine}`) }, "", { notes });
}

// Changes to the calendar, and what machines sent, which is only counted.
function otherNews({ events = [], machines = {}, totals, range }) {
  const fromMachines = Object.entries(machines).map(([category, { count, senders, more_senders: more }]) => {
    const href = `#search?${new URLSearchParams({ category, after: range.after })}`;
    const names = [...Object.keys(senders), ...(more ? [`${more} more`] : [])].join(", ");
    const words = `${capitalised(MACHINES[category] ?? category)}: ${count}`;
    return h("p", { class: "aside" }, h("a", { href }, words), ` from ${names}`);
  });
  const changes = events.map((event) => row(event, "", { when: longDate(event.start), notes: [event.change] }));
  const summary = h("summary", null, `${counted(totals?.events ?? 0, "change")} to your calendar`);
  const unlisted = totals?.events > events.length && h("p", { class: "aside" }, `And ${totals.events - events.length} more.`);
  const open = events.some((event) => event.change === "cancelled") && events.length <= 3;
  return [fromMachines, events.length > 0 && h("details", { class: "fold", open }, summary, changes, unlisted)];
}

function watchRow(watch, stop) {
  const { query, person, folder, account, surfaces = [], category = [], after, before } = watch.filters;
  const places = [...surfaces.map(capitalised), folder, account].filter(Boolean).join(", ");
  const sought = [
    query ? `“${query}”` : "Anything",
    person && `from ${person}`,
    places && `in ${places}`,
    category.length > 0 && `(${category.join(", ")})`,
    after && `after ${shortDate(after)}`,
    before && `before ${shortDate(before)}`,
  ].filter(Boolean);
  const waiting = watch.state === "waiting";
  const state = watch.fired ? `Arrived ${longDate(watch.fired)}` : `${waiting ? "Watching until" : "Nothing came by"} ${longDate(watch.until)}`;
  return h(
    "div",
    { class: "watch" },
    h(
      "div",
      { class: "actions" },
      h("span", { class: "grow" }, h("strong", null, sought.join(" ")), h("span", { class: "quiet" }, state)),
      button(waiting ? "Stop" : "Clear", () => stop(watch)),
    ),
    watch.problems?.map((problem) => notice(prose(problem.reason ?? problem))),
    watch.items?.map((item) => row(item, query)),
  );
}

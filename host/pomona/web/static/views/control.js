import { call, host as knownHost, request } from "../api.js";
import { follow } from "../changes.js";
import { h, keepingFocus, outward, show } from "../dom.js";
import { button, entry, heading, loading, quiet } from "../parts.js";
import { badge, capitalised, clock, counted, notice, notices, prose } from "../words.js";
import { activityRows, undoing, undoRows, whatIsLeft } from "./history.js";

const POLL_MS = 1500;
const LISTED_WRITES = 50;
const IDLE_INDEX_POLL_MS = 10_000; // asking looks at every store, and at a denied one through its app
const SOURCE_SWITCH = [
  [false, "Off", "No client may read it, and it leaves the index"],
  [null, "Per client", "Off, unless a client's own settings switch it on"],
  [true, "On", "Every client may read it"],
];
const WRITE_SWITCH = [
  [false, "Off", "No client may write"],
  [null, "Per client", "Off, unless a client's own settings switch it on"],
  [true, "On", "Every client may write"],
];

export function controlView(node) {
  const [apps, index, clients, undoable, activity] = ["apps", "index", "clients", "changes", "activity"].map((name) =>
    h("div", { class: `panel ${name}` }, loading()),
  );
  const [connection, sources, exclusions] = [h("div"), h("div"), h("div")];
  const message = h("div", { class: "actions" });
  Object.assign(activity, { tabIndex: 0, role: "region", ariaLabel: "Activity" }).classList.add("scrolls");
  const drawn = new Map();
  const ownCalls = h("input", { type: "checkbox", onchange: () => refresh() });
  let diagnostics;
  let health;
  let indexDue = 0;
  let refreshes = 0;

  // Only what changed is drawn again, so that focus and open details stay.
  const draw = (panel, data, build) => {
    const key = JSON.stringify(data);
    if (drawn.get(panel) !== key) keepingFocus(panel, () => show(panel, build(data)));
    drawn.set(panel, key);
  };
  const say = (words) => show(message, words && [words, button("Close", () => say())]);
  const act = async (pending) => {
    say();
    const result = await pending;
    say(result.error ? notices(result) : whatIsLeft(result));
    indexDue = 0;
    await refresh();
  };

  async function refresh() {
    const turn = ++refreshes;
    const host = await request("/api/control");
    const writes = !host.error && (await call("apple_undo", { limit: LISTED_WRITES }, { poll: true }));
    if (turn !== refreshes) return;
    show(connection, notices(host));
    if (host.error) return;
    Object.assign(knownHost, { surfaces: host.surfaces, tools: host.tools });
    draw(apps, [diagnostics, host.writes, host.surfaces], () => appRows(diagnostics, host, act));
    draw(exclusions, diagnostics?.exclusions ?? [], exclusionRows);
    draw(sources, host.sources, (all) => sourceRows(all, act));
    draw(clients, host.clients, clientRows);
    const calls = host.activity.filter((each) => ownCalls.checked || !isOwnRead(each));
    draw(activity, [calls, writes, [...undoing]], () => activityRows(calls, writes, act));
    draw(undoable, [writes, [...undoing]], () => undoRows(writes, act));
    if (Date.now() >= indexDue) {
      health = await call("apple_index_health", {}, { poll: true });
      indexDue = health.job?.state === "running" ? 0 : Date.now() + IDLE_INDEX_POLL_MS;
    }
    const shown = { ...health, bytes_on_disk: Math.round(health.bytes_on_disk / 1e6), unreadable: unreadable(diagnostics) };
    draw(index, shown, () => indexRows(shown, act));
  }

  async function poll() {
    if (!node.isConnected) return;
    if (!document.hidden) await refresh();
    setTimeout(poll, POLL_MS);
  }

  // It really reads every store, so it is not polled, and nothing else waits for it.
  async function recheck({ visibly = true } = {}) {
    if (visibly) diagnostics = undefined;
    refresh();
    diagnostics = await call("apple_diagnostics", {}, { poll: true });
    indexDue = 0;
    await refresh();
  }

  const checkAgain = button("Check again", () => {
    say();
    recheck();
  });
  const section = (title, panel) => [h("h2", null, title), panel];
  show(
    node,
    heading("Control", "What Pomona can read, and what agents may do.", checkAgain),
    h("div", { class: "message" }, connection, message),
    section("Apps", apps),
    sources,
    exclusions,
    section("Index", index),
    section("Connected clients", clients),
    section(["Activity", h("label", null, ownCalls, "Include this page's reads")], activity),
    section("Recent changes", undoable),
  );
  recheck();
  setTimeout(poll, POLL_MS);
  // A changed setting or permission may have been the cause of what is shown as wrong.
  follow(node, async (changed) => {
    if (!changed.has("access")) return;
    if (message.querySelector(".failed")) say();
    await recheck({ visibly: false });
  });
}

const isOwnRead = (each) => each.client === "web app" && each.tool !== "apple_undo";

// An app that was never opened has nothing to read. Until the apps have been checked, this is not known.
const unreadable = (report) =>
  report?.surfaces &&
  knownHost.surfaces.filter((name) => !["readable", "absent", undefined].includes(report.surfaces[name]?.state));

// Without a `report` the apps are still being checked, and their switches work already.
function appRows(report, { surfaces, writes }, act) {
  // A refused Automation is `ok` for this page, which does not write, but would stop an agent.
  const problemsOf = (name) =>
    report?.surfaces?.[name]?.probes.filter((probe) => !probe.ok || probe.state === "denied") ?? [];
  const rows = surfaces.map((name) => {
    const [found, problems] = [report?.surfaces?.[name]?.state ?? (report ? "unknown" : "checking"), problemsOf(name)];
    const state = problems.length && found === "readable" ? "needs attention" : found;
    const pane = problems.find((problem) => problem.settings_pane)?.settings_pane;
    return entry(
      h("span", { class: "name" }, badge(name)),
      h("span", { class: "state grow", "data-state": state }, capitalised(state)),
      pane && outward(pane, { class: "button" }, "Open Settings"),
      name in writes ? writeSwitch(name, writes[name], act) : h("span", { class: "quiet" }, "Read-only"),
      [...new Map(problems.map((problem) => [problem.detail, problem])).values()].map((problem) =>
        h("p", { class: "quiet" }, prose(problem.detail), " ", !problem.settings_pane && prose(problem.hint)),
      ),
    );
  });
  if (!report) return rows;
  // One grant usually serves many apps, so its advice is given once.
  const grants = new Set(
    surfaces.flatMap(problemsOf).flatMap((problem) => (problem.settings_pane ? [problem.hint] : [])),
  );
  const broken = (report.broken_plugins ?? []).map((plugin) =>
    entry(
      h("span", { class: "name" }, badge(plugin.name)),
      quiet(prose(`Not loaded: ${plugin.reason} ${plugin.hint}`)),
    ),
  );
  const ignored = (report.ignored_settings ?? []).map((note) => entry(quiet(note)));
  return [notices(report), [...grants].map((hint) => notice(prose(hint))), rows, broken, ignored];
}

function exclusionRows(exclusions) {
  const rows = exclusions.map(({ entry: name, detail, setting, ok }) =>
    entry(
      h("span", { class: "name" }, name),
      h("span", { class: ok ? "grow" : "state grow" }, detail),
      h("code", { class: "quiet" }, setting),
    ),
  );
  return rows.length > 0 && [h("h2", null, "Hidden from agents"), h("div", { class: "panel exclusions" }, rows)];
}

function sourceRows(sources, act) {
  const rows = Object.entries(sources).map(([surface, { enabled: current, offer }]) =>
    entry(
      h("span", { class: "name" }, badge(surface)),
      quiet(capitalised(offer)),
      segments(`Reading ${surface}`, SOURCE_SWITCH, current, (enabled) =>
        act(request("/api/control/sources", { surface, enabled })),
      ),
    ),
  );
  return rows.length > 0 && [h("h2", null, "Further sources"), h("div", { class: "panel sources" }, rows)];
}

function writeSwitch(surface, current, act) {
  const choose = (allow) => act(request("/api/control/writes", { surface, allow }));
  const choices = segments(`Writes to ${surface}`, WRITE_SWITCH, current, choose);
  return h("span", { class: "switch" }, h("span", { class: "quiet" }, "Writes"), choices);
}

function segments(name, choices, current, choose) {
  const choice = ([value, label, title]) =>
    h("button", { "aria-pressed": String(value === current), "data-key": `${name} ${label}`, title, onclick: () => choose(value) }, label);
  return h("span", { class: "segments", role: "group", "aria-label": name }, choices.map(choice));
}

function indexRows(health, act) {
  if (health.error) return notices(health);
  const running = health.job?.state === "running";
  const rows = Object.entries(health.surfaces).map(([name, counts]) => {
    const share = counts.chunks ? counts.embedded / counts.chunks : 0;
    const meaning = health.model.state === "off" ? "keywords only" : `${Math.floor(share * 100)}% by meaning`;
    const facts = [
      counted(counts.items, "item"),
      counts.chunks && meaning,
      counts.incomplete_items && `${counts.incomplete_items.toLocaleString()} not read in full`,
      !counts.up_to_date && "changes waiting",
    ];
    const bar = health.model.state !== "off" && h("progress", { value: String(share), "aria-label": `${capitalised(name)}, searchable by meaning` });
    return entry(h("span", { class: "name" }, badge(name)), quiet(facts.filter(Boolean).join(" · ")), bar);
  });
  const run = (action) => () => act(call("apple_index", { action, wait_seconds: 0 }));
  const state = running ? "Indexing" : indexState(health);
  const summary = quiet(`${state} · ${health.bytes_on_disk} MB · model ${health.model.state}`);
  const update = button(running ? "Stop" : "Update", run(running ? "cancel" : "start"), { "data-key": "update" });
  const footer = entry();
  const offer = () => show(footer, summary, update, !running && button("Rebuild", confirm));
  function confirm() {
    const keep = button("Cancel", offer);
    const rebuild = () => {
      offer();
      run("rebuild")();
    };
    const warning = "This reads everything again, and search is incomplete until it ends. No app's data is changed.";
    show(footer, quiet(warning), button("Rebuild now", rebuild), keep);
    keep.focus();
  }
  offer();
  return [notices(health), rows, footer];
}

function indexState({ complete, degraded, unreadable: apps }) {
  if (apps?.length) return `Not complete: ${apps.map(capitalised).join(", ")} cannot be read`;
  if (!complete || degraded) return "Not complete";
  return apps ? "Up to date" : "Checking";
}

function clientRows(clients) {
  const named = (apps) => apps.filter((app) => knownHost.surfaces.includes(app)).map(capitalised).join(", ");
  const rows = clients.map((client) =>
    entry(
      h("span", { class: "name" }, client.name),
      quiet(`${named(client.surfaces)} · ${client.writes.length ? `writes to ${named(client.writes)}` : "read-only"}`),
      h("time", null, client.since ? `since ${clock(new Date(client.since * 1000))}` : "last to use /mcp"),
    ),
  );
  return rows.length ? rows : entry(quiet("None. ", h("code", null, "pomona connect"), " wires one up."));
}

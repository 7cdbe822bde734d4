import { call, host as knownHost, request } from "../api.js";
import { h, outward, show } from "../dom.js";
import { heading, loading } from "../parts.js";
import { badge, capitalised, clock, counted, longDate, notice, notices, prose } from "../words.js";

const POLL_MS = 1500;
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
  const [message, connection, sources] = [h("div"), h("div"), h("div")];
  const drawn = new Map();
  const ownCalls = h("input", { type: "checkbox", onchange: () => refresh() });
  let diagnostics;
  let indexDue = 0;

  // Only what changed is drawn again, so that focus and open details stay.
  const draw = (panel, data, build) => {
    const key = JSON.stringify(data);
    if (drawn.get(panel) === key) return;
    const inSwitches = () => [...panel.querySelectorAll(".segments button")];
    const focused = inSwitches().indexOf(document.activeElement);
    show(panel, build(data));
    inSwitches()[focused]?.focus();
    drawn.set(panel, key);
  };
  const act = async (pending) => {
    const result = await pending;
    const partial =
      result.status === "partial" && notice("Only part of it could be undone. Look at the item in its app.");
    show(message, result.error && notices(result), partial);
    indexDue = 0;
    await refresh();
  };

  async function refresh() {
    const host = await request("/api/control");
    show(connection, notices(host));
    if (host.error) return;
    Object.assign(knownHost, { surfaces: host.surfaces, tools: host.tools });
    draw(apps, [diagnostics, host.writes, host.surfaces], () => appRows(diagnostics, host, act));
    draw(sources, host.sources, (all) => sourceRows(all, (pending) => act(pending).then(recheck)));
    draw(clients, host.clients, clientRows);
    const writes = await call("apple_undo", {}, { poll: true });
    const open = (writes.items ?? []).filter((write) => write.undoable).map((write) => write.id);
    draw(activity, [host.activity.filter((each) => ownCalls.checked || !isOwnRead(each)), open], ([calls]) =>
      activityRows(calls, open, act),
    );
    draw(undoable, writes, () => undoRows(writes, act));
    if (Date.now() < indexDue) return;
    const { bytes_on_disk, ...health } = await call("apple_index_health", {}, { poll: true });
    indexDue = health.job?.state === "running" ? 0 : Date.now() + IDLE_INDEX_POLL_MS;
    draw(index, [health, Math.round(bytes_on_disk / 1e6)], ([, megabytes]) => indexRows(health, megabytes, act));
  }

  async function follow() {
    if (!node.isConnected) return;
    if (!document.hidden) await refresh();
    setTimeout(follow, POLL_MS);
  }

  // It really reads every store, so it is not polled, and nothing else waits for it.
  async function recheck() {
    diagnostics = undefined;
    refresh();
    diagnostics = await call("apple_diagnostics", {}, { poll: true });
    refresh();
  }

  const section = (title, panel) => [h("h2", null, title), panel];
  show(
    node,
    heading("Control", "What Pomona can read, and what agents may do.", button("Check again", recheck)),
    h("div", { class: "message" }, connection, message),
    section("Apps", apps),
    sources,
    section("Index", index),
    section("Connected clients", clients),
    section(["Activity", h("label", null, ownCalls, "Include this page's reads")], activity),
    section("Recent changes", undoable),
  );
  recheck();
  setTimeout(follow, POLL_MS);
}

const button = (label, onclick) => h("button", { class: "button", onclick }, label);
const isOwnRead = (each) => each.client === "web app" && each.tool !== "apple_undo";
const undoButton = (id, act) => button("Undo", () => act(call("apple_undo", { id, confirm: true })));
const entry = (...children) => h("div", { class: "entry" }, children);
const quiet = (...children) => h("span", { class: "quiet grow" }, children);
const orElse = (rows, text) => (rows.length ? rows : entry(quiet(text)));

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
        h("p", { class: "quiet" }, problem.detail, " ", !problem.settings_pane && prose(problem.hint)),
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
  const excluded = (report.exclusions ?? []).map((each) =>
    entry(h("code", null, each.setting), h("span", { class: "name" }, each.entry), quiet(each.detail)),
  );
  return [notices(report), [...grants].map((hint) => notice(prose(hint))), rows, broken, ignored, excluded];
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
    h("button", { "aria-pressed": String(value === current), title, onclick: () => choose(value) }, label);
  return h("span", { class: "segments", role: "group", "aria-label": name }, choices.map(choice));
}

function indexRows(health, megabytes, act) {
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
    const bar = h("progress", { value: String(share), "aria-label": `${name} embedded` });
    return entry(h("span", { class: "name" }, badge(name)), quiet(facts.filter(Boolean).join(" · ")), bar);
  });
  const run = (action) => () => act(call("apple_index", { action, wait_seconds: 0 }));
  const summary = `${running ? "Indexing" : health.complete ? "Up to date" : "Not complete"} · ${megabytes} MB`;
  const model = `model ${health.model.state}`;
  return [
    notices(health),
    rows,
    entry(quiet(`${summary} · ${model}`), running ? button("Stop", run("cancel")) : button("Update", run("start"))),
  ];
}

function clientRows(clients) {
  const rows = clients.map((client) =>
    entry(
      h("span", { class: "name" }, client.name),
      quiet(
        `${client.surfaces.join(", ")} · ${client.writes.length ? `writes to ${client.writes.join(", ")}` : "read-only"}`,
      ),
      h("time", null, client.since ? `since ${clock(new Date(client.since * 1000))}` : "last to use /mcp"),
    ),
  );
  return orElse(rows, ["None. ", h("code", null, "pomona connect"), " wires one up."]);
}

function undoRows(page, act) {
  if (page.error) return notices(page);
  const rows = (page.items ?? []).map((write) =>
    entry(
      h("span", { class: "grow" }, write.title),
      h("time", null, longDate(write.date)),
      write.undoable ? undoButton(write.id, act) : h("span", { class: "quiet" }, capitalised(write.status)),
    ),
  );
  return [
    orElse(rows, "None in the last 30 days."),
    page.truncated && entry(quiet("Older ones are listed by apple_undo.")),
  ];
}

function activityRows(calls, undoable, act) {
  const rows = calls.map((each) =>
    entry(
      h("span", { class: "name" }, each.client),
      h("code", { class: "grow" }, each.tool),
      undoable.includes(each.undo_id) && undoButton(each.undo_id, act),
      h("span", { class: "state", "data-state": each.outcome }, each.outcome.replace("_", " ")),
      h("time", null, `${Math.round(each.ms)} ms · ${clock(new Date(each.time * 1000))}`),
    ),
  );
  return orElse(rows, "No calls yet. Only names and times are kept, never arguments or content.");
}

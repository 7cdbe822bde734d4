// The shell: which view is shown, and the keys that work everywhere.
import { go, startRouting, viewName } from "./address.js";
import { host, reloadHost } from "./api.js";
import { follow } from "./changes.js";
import { h, show } from "./dom.js";
import { empty } from "./parts.js";
import { closeReader, NARROW, showAddressed } from "./reader.js";
import { askView } from "./views/ask.js";
import { bridgesView } from "./views/bridges.js";
import { controlView } from "./views/control.js";
import { entitiesView } from "./views/entities.js";
import { feedView } from "./views/feed.js";
import { mapView } from "./views/map.js";
import { searchView } from "./views/search.js";
import { todayView } from "./views/today.js";
import { capitalised, notices } from "./words.js";

// A view fills its node from the address, and may go on for as long as the node is in the page.
const VIEWS = {
  today: todayView,
  search: searchView,
  ask: askView,
  feed: feedView,
  map: mapView,
  bridges: bridgesView,
  entities: entitiesView,
  control: controlView,
};
const NEEDS = {
  today: "apple_upcoming",
  ask: "apple_synthesize",
  feed: "apple_feed",
  map: "apple_topics",
  bridges: "apple_bridges",
  entities: "apple_list_entities",
};
const offered = (name) => !NEEDS[name] || host.tools.includes(NEEDS[name]);
const NAMES = Object.keys(VIEWS);
const pane = document.getElementById("reader");

const hostState = () => host.error ?? host.surfaces.join();
let drawnFor;

const shownName = () => NAMES.find((each) => each === viewName()) ?? NAMES.find(offered);

function link(name, at) {
  const onclick = (event) => {
    if (event.metaKey || event.ctrlKey) return;
    event.preventDefault();
    go(name);
  };
  return h("a", { href: `#${name}`, onclick }, capitalised(name), h("kbd", { "aria-hidden": "true" }, at + 1));
}
const links = NAMES.map(link);

function route(moved) {
  showAddressed();
  if (!moved) return;
  drawnFor = hostState();
  const name = shownName();
  const node = h("section", { class: `view ${name}` });
  links.forEach((each, at) => (each.ariaCurrent = NAMES[at] === name ? "page" : null));
  show(document.getElementById("view"), node);
  document.title = `${capitalised(name)} – Pomona`;
  if (host.error) show(node, notices(host));
  else if (!offered(name)) show(node, empty("Switched off", `${capitalised(name)} needs the discover plugin.`));
  else VIEWS[name](node);
}

// An error goes when its cause does, and an app that was switched on or off gains or loses its chip.
async function followSettings(changed) {
  if (!changed.has("access") && !host.error) return;
  await reloadHost();
  const isControlling = document.querySelector(".control .panel"); // it follows the host by itself
  if (!isControlling && hostState() !== drawnFor) route(true);
  return Boolean(host.error);
}

function move(step) {
  const items = [...document.querySelectorAll("main [data-item]")].filter((item) => item.checkVisibility());
  const within = document.activeElement.closest("main [data-item]");
  const resumed = !document.activeElement.matches("input") && document.querySelector("main [aria-current=true]");
  const next = items[items.indexOf(within ?? resumed) + step];
  if (!next) return step < 0 && document.querySelector("main input")?.focus();
  if (NARROW.matches && !pane.hidden) return next.click();
  next.focus();
  if (!NARROW.matches) next.dispatchEvent(new Event("preview"));
}

function focusSearch() {
  if (NARROW.matches) closeReader();
  if (shownName() !== "search") go("search");
  document.querySelector("main input")?.focus();
  document.querySelector("main input")?.select();
}

function onKey(event) {
  if (event.isComposing || event.altKey) return; // arrows and Enter belong to the input method while it is open
  const typing = event.target.matches("input, select, textarea");
  const command = event.metaKey || event.ctrlKey;
  const arrows = pane.contains(event.target) || event.target.matches("select, .scrolls") ? {} : { ArrowDown: 1, ArrowUp: -1 };
  const step = { ...arrows, ...(typing ? {} : { j: 1, k: -1 }) }[event.key];
  if (command ? event.key === "k" : event.key === "/" && !typing) focusSearch();
  else if (command && event.key === "Enter") pane.querySelector("[data-open]")?.click();
  else if (command) return;
  else if (event.key === "Escape") closeReader() || event.target.blur();
  else if (step && document.querySelector("main [data-item]")) move(step);
  else if (!typing && NAMES[event.key - 1]) go(NAMES[event.key - 1]);
  else return;
  event.preventDefault();
}

show(document.getElementById("links"), links);
addEventListener("keydown", onKey);
if (!viewName() && !host.error) history.replaceState(null, "", `#${shownName()}`);
startRouting(route);
follow(document.body, followSettings, { again: Boolean(host.error) });

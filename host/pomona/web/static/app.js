// The shell: which view is shown, and the keys that work everywhere.
import { host } from "./api.js";
import { h, show } from "./dom.js";
import { empty } from "./parts.js";
import { closeReader } from "./reader.js";
import { askView } from "./views/ask.js";
import { bridgesView } from "./views/bridges.js";
import { controlView } from "./views/control.js";
import { entitiesView } from "./views/entities.js";
import { feedView } from "./views/feed.js";
import { mapView } from "./views/map.js";
import { searchView } from "./views/search.js";
import { capitalised, notices } from "./words.js";

// A view fills its node, and may go on for as long as the node is in the page.
const VIEWS = {
  search: searchView,
  ask: askView,
  feed: feedView,
  map: mapView,
  bridges: bridgesView,
  entities: entitiesView,
  control: controlView,
};
const NEEDS = {
  ask: "apple_synthesize",
  feed: "apple_feed",
  map: "apple_topics",
  bridges: "apple_bridges",
  entities: "apple_list_entities",
};
const offered = (name) => !NEEDS[name] || host.tools.includes(NEEDS[name]);
const NAMES = Object.keys(VIEWS);
const NARROW = matchMedia("(max-width: 980px)");

function route() {
  const name = NAMES.find((each) => location.hash === `#${each}`) ?? "search";
  const link = (each, at) =>
    h("a", { href: `#${each}`, "aria-current": each === name && "page" }, capitalised(each), h("kbd", null, at + 1));
  const node = h("section", { class: `view ${name}` });
  show(document.getElementById("links"), NAMES.map(link));
  show(document.getElementById("view"), node);
  document.title = `${capitalised(name)} – Pomona`;
  closeReader();
  if (host.error) show(node, notices(host));
  else if (!offered(name)) show(node, empty("Switched off", `${capitalised(name)} needs the discover plugin.`));
  else VIEWS[name](node);
}

function move(step) {
  const items = [...document.querySelectorAll("main [data-item]")].filter((item) => item.offsetParent);
  const within = document.activeElement.closest("[data-item]");
  const resumed = !document.activeElement.matches("input") && document.querySelector("main [aria-current=true]");
  const current = items.indexOf(within ?? resumed);
  const next = items[current + step];
  if (!next) return step < 0 && document.querySelector("main input")?.focus();
  next.focus();
  if (!NARROW.matches && next.dataset.item !== "choice") next.click();
}

function onKey(event) {
  if (event.isComposing || event.altKey) return; // arrows and Enter belong to the input method while it is open
  const typing = event.target.matches("input, select, textarea");
  const command = event.metaKey || event.ctrlKey;
  const step = { ArrowDown: 1, ArrowUp: -1, ...(typing ? {} : { j: 1, k: -1 }) }[event.key];
  if (command ? event.key === "k" : event.key === "/" && !typing) {
    location.hash = "#search";
    if (NARROW.matches) closeReader();
    document.querySelector("main input")?.select();
  } else if (command && event.key === "Enter") document.querySelector("#reader:not([hidden]) [data-open]")?.click();
  else if (command) return;
  else if (event.key === "Escape") closeReader() || event.target.blur();
  else if (step && !event.target.matches("select")) move(step);
  else if (!typing && NAMES[event.key - 1]) location.hash = `#${NAMES[event.key - 1]}`;
  else return;
  event.preventDefault();
}

addEventListener("hashchange", route);
addEventListener("keydown", onKey);
route();

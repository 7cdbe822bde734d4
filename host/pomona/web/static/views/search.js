import { call, host, newestOnly } from "../api.js";
import { debounced, h, show } from "../dom.js";
import { empty, list, loading, row } from "../parts.js";
import { capitalised } from "../words.js";

const TYPING_PAUSE_MS = 70;
const CATCH_UP_MS = 1500;
const CATCHING_UP = ["index", "semantic-search"];
const PAGE = 15;
const PERIODS = { "": "Any time", today: "Today", "-7d": "Past week", "-1mo": "Past month", "-1y": "Past year" };

// It outlives the view, so that coming back finds the search as it was left.
const asked = { query: "", surfaces: [], after: "", person: "", folder: "" };

export function searchView(node) {
  const results = h("div", { class: "results" }, loading());
  const fetchPage = (cursor) => {
    const query = asked.query.trim();
    const surfaces = asked.surfaces.length || query ? asked.surfaces : host.surfaces;
    const before = query || asked.after ? "" : "now"; // with nothing asked: the newest, not next year's events
    return call("apple_search", { ...asked, query, surfaces, before, cursor, limit: PAGE });
  };
  const fetchFirst = newestOnly(fetchPage);
  const readFirst = () => results.querySelector("[data-item]")?.click();
  let readWhenFound = false;

  async function search() {
    results.setAttribute("aria-busy", "true");
    const wanted = JSON.stringify(asked);
    const page = await fetchFirst();
    if (!node.isConnected) return;
    const words = [asked.query, ...Object.values(page.also_searched ?? {})].join(" ");
    const nothing = Object.values(asked).some((value) => value.length)
      ? empty("Nothing matches", "Try other words, or fewer filters.")
      : empty("Nothing here yet", "What you write and receive will show here.");
    await list(results, fetchPage, (item) => row(item, words), nothing, page);
    if (wanted !== JSON.stringify(asked)) return; // typing has gone on, and another search follows
    results.removeAttribute("aria-busy");
    if (readWhenFound) readFirst();
    readWhenFound = false;
    const tried = Object.values(page.also_searched ?? {});
    if (tried.length) results.prepend(h("p", { class: "aside" }, `Also searched for ${tried.join(", ")}`));
    if (page.confidence === "low" && page.items.length) {
      results.prepend(h("p", { class: "aside" }, "Nothing matches well. These are only the nearest."));
    }
    // While the index is being read, follow it, but never pull the list from under a reader.
    if (page.degraded?.some((gap) => CATCHING_UP.includes(gap.capability))) followIndex();
  }
  const followIndex = debounced(() => node.isConnected && !inUse() && search(), CATCH_UP_MS);
  const inUse = () => results.contains(document.activeElement) || results.querySelector("[aria-current], [open]");
  const soon = debounced(search, TYPING_PAUSE_MS);

  const bound = (name, tag, attributes, ...children) => {
    const oninput = ({ target }) => {
      asked[name] = target.value;
      results.setAttribute("aria-busy", "true");
      soon();
    };
    const control = h(tag, { oninput, autocomplete: "off", spellcheck: "false", ...attributes }, children);
    control.value = asked[name];
    return control;
  };
  const chip = (surface) => {
    const onclick = ({ currentTarget }) => {
      const chosen = !asked.surfaces.includes(surface);
      asked.surfaces = chosen ? [...asked.surfaces, surface] : asked.surfaces.filter((each) => each !== surface);
      currentTarget.setAttribute("aria-pressed", String(chosen));
      search();
    };
    const pressed = String(asked.surfaces.includes(surface));
    return h(
      "button",
      { class: "chip", "data-surface": surface, "aria-pressed": pressed, onclick },
      capitalised(surface),
    );
  };
  // Return may come before the hits do, and must not open one of the query before.
  const onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    if (results.hasAttribute("aria-busy")) readWhenFound = true;
    else readFirst();
  };
  const box = bound("query", "input", {
    class: "query",
    placeholder: "Search everything",
    "aria-label": "Search",
    onkeydown,
  });
  const periods = Object.entries(PERIODS).map(([value, label]) => h("option", { value }, label));
  show(
    node,
    h(
      "div",
      { class: "bar" },
      box,
      h(
        "div",
        { class: "filters" },
        host.surfaces.map(chip),
        bound("after", "select", { "aria-label": "Period" }, periods),
        bound("person", "input", { placeholder: "Person", "aria-label": "Person" }),
        bound("folder", "input", { placeholder: "Folder", "aria-label": "Folder" }),
      ),
    ),
    results,
  );
  box.select();
  box.focus();
  search();
}

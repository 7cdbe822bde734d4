import { call, computed } from "../api.js";
import { h, languageOf, show } from "../dom.js";
import { list } from "../list.js";
import { appPicker, chosenApps, empty, evidence, heading } from "../parts.js";
import { counted, notices } from "../words.js";
import { bridge } from "./bridges.js";

const VOTES = [
  [1, "More like this", "+"],
  [-1, "Less", "-"],
];

export function feedView(node) {
  const results = h("div");
  const nothing = empty("Nothing to connect yet", "The feed fills as you write on more subjects.");
  const load = () =>
    list(results, (cursor) => computed(node, "apple_feed", { surfaces: chosenApps(), cursor }), card, nothing);
  show(
    node,
    heading("Feed", "Connections that you might not look for. Your votes tune it.", appPicker(load)),
    results,
  );
  load();
}

function card(item) {
  const failure = h("div");
  const buttons = VOTES.map(([value, label, key]) =>
    h("button", { class: "button", title: `Key: ${key}`, onclick: () => vote(value) }, label),
  );
  const onkeydown = (event) => {
    const value = { "+": 1, "=": 1, "-": -1 }[event.key];
    if (value && !event.metaKey && !event.ctrlKey) vote(value);
  };
  const node = h(
    "article",
    { class: "card", onkeydown },
    h("header", null, title(item), buttons),
    failure,
    content(item),
  );

  // The same vote again withdraws it. It shows only once it is recorded.
  async function vote(value) {
    const result = await call("apple_vote", { id: item.id, vote: item.vote === value ? 0 : value });
    show(failure, notices(result));
    if (!result.error) item.vote = result.vote;
    showVote();
  }
  function showVote() {
    node.dataset.vote = item.vote;
    buttons.forEach((button, at) => button.setAttribute("aria-pressed", String(VOTES[at][0] === item.vote)));
  }
  showVote();
  return node;
}

function title({ kind, name, count }) {
  if (kind === "entity")
    return h("h2", null, h("b", { lang: languageOf(name) }, name), ` runs through ${counted(count, "item")}`);
  return h(
    "h2",
    null,
    kind === "bridge"
      ? [h("b", null, "A bridge"), " between unlike things"]
      : [h("b", null, "A pair"), " that makes one point"],
  );
}

function content(item) {
  if (item.kind === "bridge") return bridge(item);
  return h(
    "div",
    { class: "columns" },
    item.evidence.map((each) => evidence(each, [each.quote], { query: item.name })),
  );
}

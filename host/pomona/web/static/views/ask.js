import { call, newestOnly } from "../api.js";
import { h, languageOf, show } from "../dom.js";
import { blank, empty, evidence, heading, loading } from "../parts.js";
import { read } from "../reader.js";
import { counted, notice, notices, titleOf } from "../words.js";

// The last question and its answer outlive the view: asking again may cost a model call.
const last = { query: "", result: null };
const synthesize = newestOnly((query) => call("apple_synthesize", { query }));

export function askView(node) {
  const results = h("div");
  const box = h("input", {
    class: "query",
    placeholder: "What do I think about…",
    "aria-label": "Question",
    value: last.query,
  });
  async function onsubmit(event) {
    event.preventDefault();
    const query = box.value.trim();
    if (!query) return;
    show(results, loading());
    Object.assign(last, { query, result: await synthesize(query) });
    show(results, outcome(last));
  }
  const invitation = empty(
    "Ask in your own words",
    "Press Return to gather what you have written and received about it.",
  );
  show(node, heading("Ask", "An answer from your own items, with its sources."), h("form", { onsubmit }, box), results);
  show(results, last.result ? outcome(last) : invitation);
  box.focus();
}

function outcome({ query, result }) {
  if (result.error) return notices(result);
  const cited = result.citations?.used;
  const source = (item) => {
    const node = evidence(item, [item.text], { mark: h("span", { class: "letter" }, item.n), query });
    node.classList.toggle("uncited", Boolean(cited) && !cited.includes(item.n));
    return node;
  };
  const sources = new Map(result.items.map((item) => [item.n, { item, node: source(item) }]));
  const nothing = empty("Nothing speaks to that", "Try other words, or Search.");
  return [
    notices(result),
    result.warning && notice(result.warning),
    result.low_confidence && notice("Even the best source is a weak match."),
    result.answer &&
      h("div", { class: "answer", lang: languageOf(result.answer) }, withCitations(result.answer, sources)),
    sources.size
      ? [h("p", { class: "aside" }, provenance(result)), [...sources.values()].map(({ node }) => node)]
      : blank(result, nothing),
    result.truncated && h("p", { class: "aside" }, "More items are relevant than these."),
  ];
}

function provenance({ items, answer, model, sent_to: endpoint }) {
  const sources = counted(items.length, "source");
  if (answer) return `Written by ${model ?? "the model"} at ${endpoint}, from ${sources}. Check it against them.`;
  if (endpoint && endpoint !== "nowhere") return `${sources}. They were sent to ${endpoint}, which wrote no answer.`;
  return [
    `${sources}. Nothing left this Mac. For a written answer, set a chat model with `,
    h("code", null, "SYNTH_BASE_URL"),
    ".",
  ];
}

function withCitations(answer, sources) {
  return answer.split(/\[(\d+|\?)\]/).map((part, at) => {
    if (at % 2 === 0) return part;
    const source = sources.get(Number(part));
    if (!source)
      return h("span", { class: "cite invented", title: "The model cited a source that does not exist" }, "?");
    return h(
      "button",
      { class: "cite", title: titleOf(source.item), onclick: () => read(source.item, source.node) },
      part,
    );
  });
}

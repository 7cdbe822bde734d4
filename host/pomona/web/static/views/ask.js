import { amend, asked } from "../address.js";
import { call, request } from "../api.js";
import { h, languageOf, show } from "../dom.js";
import { blank, button, empty, evidence, heading, loading } from "../parts.js";
import { markCurrent } from "../reader.js";
import { fromMarkdown } from "../text.js";
import { counted, notice, notices, titleOf } from "../words.js";

const KEPT_ANSWERS = 20;
const CITATION = /\[(\d+|\?)\]/;

// Questions outlive the view, answered or not: asking again may cost a model call.
const questions = new Map();

function ask(query) {
  const question = { query, aborting: new AbortController() };
  question.answered = (async () => {
    const result = await call("apple_synthesize", { query }, { signal: question.aborting.signal });
    const { tree } = result.answer ? await request("/api/markdown", { text: result.answer, unescaped: true }) : {};
    question.result = { ...result, tree };
  })();
  questions.delete(query);
  if (questions.size >= KEPT_ANSWERS) questions.delete(questions.keys().next().value);
  questions.set(query, question);
  return question;
}

function cancel(question) {
  if (!question || question.result) return;
  question.aborting.abort();
  questions.delete(question.query);
}

export function askView(node) {
  const results = h("div", { "aria-live": "polite" });
  const box = h("input", {
    class: "query",
    placeholder: "What do I think about…",
    "aria-label": "Question",
    value: asked().q,
  });
  let current;

  async function display(question) {
    current = question;
    if (!question)
      return show(results, empty("Ask in your own words", "Press Return to gather what you have written and received about it."));
    if (!question.result) show(results, waiting(stop));
    await question.answered;
    if (current !== question) return;
    show(results, outcome(question), button("Ask again", () => display(ask(question.query)), { class: "button more" }));
    markCurrent();
  }
  function stop() {
    cancel(current);
    amend({ q: "" }, { replace: true });
    display();
    box.focus();
  }
  function onsubmit(event) {
    event.preventDefault();
    const query = box.value.trim();
    if (!query || (query === current?.query && !current.result?.error)) return;
    cancel(current);
    amend({ q: query });
    display(ask(query));
  }

  show(node, heading("Ask", "An answer from your own items, with its sources."), h("form", { onsubmit }, box), results);
  const { q } = asked();
  display(q && (questions.get(q) ?? ask(q)));
  box.focus();
}

const waiting = (stop) => [
  h(
    "p",
    { class: "actions waiting" },
    h("span", { class: "grow" }, "Reading your items for an answer. You can leave this view meanwhile."),
    button("Cancel", stop),
  ),
  loading(),
];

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
    result.answer && answer(result, sources),
    sources.size
      ? [h("p", { class: "aside" }, provenance(result)), [...sources.values()].map(({ node }) => node)]
      : blank(result, nothing),
    result.truncated && h("p", { class: "aside" }, "More items are relevant than these."),
  ];
}

// The model has read strangers' mail, which could have it put private words into a link. So its links stay text.
function answer({ answer: text, tree = [text] }, sources) {
  const unlinked = (address, words) => (words.join("") === address ? address : [words, ` (${address})`]);
  const content = fromMarkdown(tree, (words) => withCitations(words, sources), unlinked);
  return h("div", { class: "answer body", lang: languageOf(text) }, content);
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

function withCitations(words, sources) {
  return words.split(CITATION).map((part, at) => {
    if (at % 2 === 0) return part;
    const source = sources.get(Number(part));
    if (!source)
      return h("span", { class: "cite invented", title: "The model cited a source that does not exist" }, "?");
    return h("button", { class: "cite", title: titleOf(source.item), onclick: () => source.node.click() }, part);
  });
}

import { amend, asked } from "../address.js";
import { computed } from "../api.js";
import { h, show, svg } from "../dom.js";
import { list } from "../list.js";
import { appPicker, chosenApps, empty, evidence, flag, heading } from "../parts.js";

const ENDS = { from: "From a subject", to: "To another" };

export function bridgesView(node) {
  const results = h("div");
  const load = () => {
    const ends = [asked().from, asked().to].filter(Boolean);
    const given = { between: ends.length ? ends : undefined, surfaces: chosenApps() };
    const nothing = ends.length
      ? empty("No bridge found", "Nothing is close to both. Try broader subjects.")
      : empty("No bridges yet", "They appear once there are items on several subjects.");
    const draw = (found) => h("article", { class: "card" }, bridge(found));
    list(results, (cursor) => computed(node, "apple_bridges", { ...given, cursor }), draw, nothing);
  };
  const boxes = Object.entries(ENDS).map(([name, placeholder]) =>
    h("input", { name, placeholder, "aria-label": placeholder, value: asked()[name] }),
  );
  const onsubmit = (event) => {
    event.preventDefault();
    amend(Object.fromEntries(boxes.map((box) => [box.name, box.value.trim()])));
    load();
  };
  show(
    node,
    heading("Bridges", "Two things with little in common, and a third that is close to both.", appPicker(load)),
    h(
      "form",
      { class: "ends", onsubmit },
      boxes,
      h("button", { class: "button" }, "Find"),
    ),
    results,
  );
  load();
}

// The drawing, and under each of its three points the words that tie it to the next.
export function bridge({ a, b, c, similarity, weak }) {
  const mark = (letter) => ({ mark: h("span", { class: "letter" }, letter) });
  return [
    weak && h("p", { class: "aside" }, flag("Weak"), " The quotes may not show this link."),
    span(similarity),
    h(
      "div",
      { class: "columns" },
      evidence(a, [a.quote], mark("A")),
      evidence(b, [b.quote_a, b.quote_c], mark("B")),
      evidence(c, [c.quote], mark("C")),
    ),
  ];
}

function span({ ab, bc, ac }) {
  const [A, B, C] = [
    [16.7, 56],
    [50, 14],
    [83.3, 56],
  ];
  const line = ([x1, y1], [x2, y2], likeness, name) =>
    svg("line", { class: name, x1: `${x1}%`, y1, x2: `${x2}%`, y2, "stroke-width": 1 + 4 * Math.max(likeness, 0) });
  const text = ([x, y], words, name) => svg("text", { class: name, x: `${x}%`, y }, words);
  const point = (at, letter) => [svg("circle", { cx: `${at[0]}%`, cy: at[1], r: 11 }), text(at, letter, "point")];
  const [left, right, across] = [ab, bc, ac].map((likeness) => likeness.toFixed(2));
  return svg(
    "svg",
    { class: "span", role: "img", "aria-label": `Likeness: A to B ${left}, B to C ${right}, A to C ${across}` },
    [line(A, C, 0, "gap"), line(A, B, ab), line(B, C, bc)],
    [text([31, 23], left), text([69, 23], right), text([50, 56], `${across} alike`)],
    [point(A, "A"), point(B, "B"), point(C, "C")],
  );
}

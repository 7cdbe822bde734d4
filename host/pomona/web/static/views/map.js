import { computed } from "../api.js";
import { h, languageOf, show, svg } from "../dom.js";
import { appPicker, blank, empty, heading, list, loading, row } from "../parts.js";
import { read } from "../reader.js";
import { counted, notices, titleOf } from "../words.js";

const PAGE = 200;
const REACH_PX = 28;
const GOLDEN_ANGLE = 137.5; // so that no two hues in a row look alike
const asked = {};

const hueOf = (topic) => (25 + topic * GOLDEN_ANGLE) % 360;
// As percentages of the drawing, which then fits any window without being drawn again.
const placeOf = ({ x, y }) => ({ x: 4 + 92 * x, y: 5 + 90 * y });

export function mapView(node) {
  const frame = h("div");
  const load = () => {
    const content = h("div", null, loading());
    show(frame, content);
    fill(content, load);
  };
  show(node, heading("Map", "Close means alike. Point at an item to see its nearest neighbours.", appPicker(asked, load)), frame);
  load();
}

async function fill(node, reload) {
  const topics = (given) => computed(node, "apple_topics", { surfaces: asked.surfaces, ...given });
  const legend = await topics({ limit: PAGE });
  if (legend.error) return show(node, notices(legend));
  if (!legend.items.length) return show(node, notices(legend), blank(legend, empty("Nothing to map yet", "It takes a few items.")));

  const [status, members] = [h("div"), h("div")];
  const drawing = plot(legend.items);
  const chips = legend.items.map((topic) => {
    const attributes = { class: "chip topic", vars: { hue: hueOf(topic.topic) }, title: topic.keywords.join(", ") };
    const label = h("span", { lang: languageOf(topic.label) }, topic.label);
    return h("button", { ...attributes, "aria-pressed": "false", onclick: () => choose(topic.topic) }, label, h("small", null, topic.size));
  });
  let chosen;
  function choose(topic) {
    chosen = topic === chosen ? undefined : topic;
    chips.forEach((chip, at) => chip.setAttribute("aria-pressed", String(legend.items[at].topic === chosen)));
    drawing.single(chosen);
    if (chosen === undefined) return show(members);
    const member = (item) => {
      const node = row(item);
      for (const event of ["focus", "pointerenter"]) node.addEventListener(event, () => drawing.point(item.ref));
      return node;
    };
    list(members, (cursor) => topics({ topic, cursor }), member);
  }
  show(node, notices(legend), drawing.node, status, h("div", { class: "filters" }, chips), members);

  const total = legend.items.reduce((sum, topic) => sum + topic.size, 0);
  let [cursor, placed] = [undefined, 0];
  do {
    show(status, h("p", { class: "aside" }, `Placing ${placed.toLocaleString()} of ${counted(total, "item")}…`));
    const page = await topics({ map: true, limit: PAGE, cursor });
    if (!node.isConnected) return;
    if (page.error) return show(status, notices({ ...page, error: `The map is incomplete. ${page.error}` }));
    if (page.edition !== legend.edition) return reload();
    drawing.add(page.items);
    placed += page.items.length;
    cursor = page.next_cursor;
  } while (cursor);
  const count = placed < total ? `${placed.toLocaleString()} of ${counted(total, "item")}` : counted(total, "item");
  show(status, h("p", { class: "aside" }, `${count} in ${counted(legend.items.length, "topic")}`));
}

// The dots, the topics' names, and the lines from the item that is pointed at.
function plot(topics) {
  const total = topics.reduce((sum, topic) => sum + topic.size, 0);
  const radius = Math.min(7, Math.max(2.2, 110 / Math.sqrt(total)));
  const groups = new Map(topics.map(({ topic }) => [topic, svg("g", { vars: { hue: hueOf(topic) } })]));
  const [points, links, tip] = [new Map(), svg("g", { class: "links" }), h("div", { class: "tip", hidden: true })];
  const labels = topics.map((topic) => {
    const words = topic.keywords.slice(0, 2).join(", ");
    return h("span", { class: "label", lang: languageOf(words), vars: { ...placeOf(topic), hue: hueOf(topic.topic) } }, words);
  });
  const canvas = svg("svg", { role: "img", "aria-label": "Items by likeness" }, svg("g", { class: "dots" }, [...groups.values()]), links);
  const node = h("div", { class: "plot" }, canvas, labels, tip);
  let pointed;

  const dot = (item, r) => svg("circle", { cx: `${item.at.x}%`, cy: `${item.at.y}%`, r, vars: { hue: hueOf(item.topic) } });
  const line = ({ at: from }, { at: to }) => svg("line", { x1: `${from.x}%`, y1: `${from.y}%`, x2: `${to.x}%`, y2: `${to.y}%` });
  const nameOf = (item) => item.title ?? item.snippet ?? titleOf(item);
  const named = (tag, item) => h(tag, { lang: languageOf(nameOf(item)), vars: { hue: hueOf(item.topic) } }, nameOf(item));

  function point(item) {
    if (item === pointed) return;
    pointed = item;
    node.classList.toggle("pointing", Boolean(item));
    tip.hidden = !item;
    if (!item) return show(links);
    const near = item.neighbours.map((ref) => points.get(ref)).filter(Boolean);
    show(links, near.map((each) => line(item, each)), near.map((each) => dot(each, radius + 1)), dot(item, radius + 3));
    show(tip, named("strong", item), near.map((each) => named("span", each)));
    tip.dataset.side = item.at.x < 50 ? "right" : "left"; // away from the lines
  }

  // Dots are small, so the nearest one within reach counts as pointed at.
  function nearest(event) {
    const box = canvas.getBoundingClientRect();
    const [x, y] = [event.clientX - box.left, event.clientY - box.top];
    let [best, reach] = [undefined, REACH_PX];
    for (const item of points.values()) {
      const distance = Math.hypot((item.at.x * box.width) / 100 - x, (item.at.y * box.height) / 100 - y);
      if (distance < reach) [best, reach] = [item, distance];
    }
    return best;
  }

  // Where two names collide, the larger topic keeps its own.
  function untangle() {
    const kept = [];
    const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    for (const label of labels) {
      const box = label.getBoundingClientRect();
      if (!label.classList.toggle("crowded", kept.some((other) => overlap(box, other)))) kept.push(box);
    }
  }

  new ResizeObserver(untangle).observe(node);
  node.addEventListener("pointermove", (event) => point(nearest(event)));
  node.addEventListener("pointerleave", () => point());
  node.addEventListener("click", (event) => nearest(event) && read(nearest(event)));
  return {
    node,
    point: (ref) => point(points.get(ref)),
    single: (chosen) => groups.forEach((group, topic) => group.classList.toggle("faded", chosen !== undefined && topic !== chosen)),
    add(items) {
      for (const item of items) {
        points.set(item.ref, { ...item, at: placeOf(item) });
        groups.get(item.topic).append(dot(points.get(item.ref), radius));
      }
    },
  };
}

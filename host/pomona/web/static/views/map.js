import { amend, asked } from "../address.js";
import { computed } from "../api.js";
import { concerns, follow } from "../changes.js";
import { h, languageOf, show, svg } from "../dom.js";
import { list } from "../list.js";
import { appPicker, blank, chosenApps, empty, heading, loading, row } from "../parts.js";
import { read } from "../reader.js";
import { counted, notices, titleOf } from "../words.js";

const PAGE = 200;
const REACH_PX = 28;
const GOLDEN_ANGLE = 137.5; // so that no two hues in a row look alike

const hueOf = (topic) => (25 + topic * GOLDEN_ANGLE) % 360;

export function mapView(node) {
  const frame = h("div");
  const load = () => {
    const content = h("div", null, loading());
    show(frame, content);
    fill(content, load);
  };
  const apps = appPicker(() => {
    amend({ topic: "" }, { replace: true });
    load();
  });
  show(
    node,
    heading("Map", "Close means alike. Point at an item to see its nearest neighbours.", apps),
    frame,
  );
  load();
}

async function fill(node, reload) {
  const topics = (given) => computed(node, "apple_topics", { surfaces: chosenApps(), ...given });
  const legend = await topics({ limit: PAGE });
  if (legend.error) return show(node, notices(legend));
  if (!legend.items.length)
    return show(node, notices(legend), blank(legend, empty("Nothing to map yet", "It takes a few items.")));

  const total = legend.items.reduce((sum, topic) => sum + topic.size, 0);
  const items = [];
  let cursor;
  do {
    show(
      node,
      h("p", { class: "aside" }, `Placing ${items.length.toLocaleString()} of ${counted(total, "item")}…`),
      loading(),
    );
    const page = await topics({ map: true, limit: PAGE, cursor });
    if (!node.isConnected) return;
    if (page.error) return show(node, notices(page));
    if (page.edition !== legend.edition) return reload();
    items.push(...page.items);
    cursor = page.next_cursor;
  } while (cursor);

  follow(node, async (changed) => {
    if (concerns(items, changed) && (await topics({ limit: PAGE })).edition !== legend.edition) reload();
  });
  const members = h("div");
  const drawing = plot(legend.items, items);
  const chips = legend.items.map((topic) => {
    const attributes = { class: "chip topic", vars: { hue: hueOf(topic.topic) }, title: topic.keywords.join(", ") };
    const label = h("span", { lang: languageOf(topic.label) }, topic.label);
    return h(
      "button",
      { ...attributes, "aria-pressed": "false", onclick: () => toggle(topic.topic) },
      label,
      h("small", null, topic.size),
    );
  });
  let chosen;
  function toggle(topic) {
    choose(topic === chosen ? undefined : topic);
    amend({ topic: String(chosen ?? "") });
  }
  function choose(topic) {
    chosen = topic;
    chips.forEach((chip, at) => chip.setAttribute("aria-pressed", String(legend.items[at].topic === chosen)));
    drawing.single(chosen);
    node.classList.toggle("listing", chosen !== undefined);
    if (chosen === undefined) return show(members);
    const member = (item) => {
      const node = row(item);
      for (const event of ["focus", "pointerenter"]) node.addEventListener(event, () => drawing.point(item.ref));
      return node;
    };
    list(members, (cursor) => topics({ topic, cursor }), member);
  }
  const count =
    items.length < total ? `${items.length.toLocaleString()} of ${counted(total, "item")}` : counted(total, "item");
  const summary = h("p", { class: "aside" }, `${count} in ${counted(legend.items.length, "topic")}`);
  show(node, notices(legend), drawing.node, summary, h("div", { class: "filters" }, chips), members);
  choose(legend.items.find(({ topic }) => String(topic) === asked().topic)?.topic);
}

// Places things so that `all` fill the drawing: in percentages, which fit any window without being drawn again.
function fitting(all) {
  const axis = (name, margin) => {
    const values = all.map((each) => each[name]).sort((one, other) => one - other);
    const [low, range] = [values[0], values.at(-1) - values[0]];
    return (each) => (range ? margin + ((100 - 2 * margin) * (each[name] - low)) / range : 50);
  };
  const [x, y] = [axis("x", 5), axis("y", 8)];
  return (each) => ({ x: x(each), y: y(each) });
}

// The dots, the topics' names, and the lines from the item that is pointed at.
function plot(topics, items) {
  const placeOf = fitting([...topics, ...items]);
  const points = new Map(items.map((item) => [item.ref, { ...item, at: placeOf(item) }]));
  const radius = Math.min(7, Math.max(2.2, 110 / Math.sqrt(items.length)));
  const groups = new Map(topics.map(({ topic }) => [topic, svg("g", { vars: { hue: hueOf(topic) } })]));
  const [links, tip] = [svg("g", { class: "links" }), h("div", { class: "tip", hidden: true })];
  const labels = topics.map((topic) => {
    const words = topic.keywords.slice(0, 2).join(", ");
    return h(
      "span",
      { class: "label", lang: languageOf(words), vars: { ...placeOf(topic), hue: hueOf(topic.topic) } },
      words,
    );
  });
  const canvas = svg(
    "svg",
    { role: "img", "aria-label": "Items by likeness" },
    svg("g", { class: "dots" }, [...groups.values()]),
    links,
  );
  const node = h("div", { class: "plot" }, canvas, labels, tip);
  let pointed;

  const dot = (item, r) =>
    svg("circle", { cx: `${item.at.x}%`, cy: `${item.at.y}%`, r, vars: { hue: hueOf(item.topic) } });
  const line = ({ at: from }, { at: to }) =>
    svg("line", { x1: `${from.x}%`, y1: `${from.y}%`, x2: `${to.x}%`, y2: `${to.y}%` });
  const nameOf = (item) => item.title ?? item.snippet ?? titleOf(item);
  const named = (tag, item) =>
    h(tag, { lang: languageOf(nameOf(item)), vars: { hue: hueOf(item.topic) } }, nameOf(item));

  function point(item) {
    if (item === pointed) return;
    pointed = item;
    node.classList.toggle("pointing", Boolean(item));
    tip.hidden = !item;
    if (!item) return show(links);
    const near = item.neighbours.map((ref) => points.get(ref)).filter(Boolean);
    show(
      links,
      near.map((each) => line(item, each)),
      near.map((each) => dot(each, radius + 1)),
      dot(item, radius + 3),
    );
    show(
      tip,
      named("strong", item),
      near.map((each) => named("span", each)),
    );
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
      if (
        !label.classList.toggle(
          "crowded",
          kept.some((other) => overlap(box, other)),
        )
      )
        kept.push(box);
    }
  }

  points.forEach((item) => groups.get(item.topic).append(dot(item, radius)));
  new ResizeObserver(untangle).observe(node);
  node.addEventListener("pointermove", (event) => point(nearest(event)));
  node.addEventListener("pointerleave", () => point());
  node.addEventListener("click", (event) => nearest(event) && read(nearest(event)));
  return {
    node,
    point: (ref) => point(points.get(ref)),
    single: (chosen) =>
      groups.forEach((group, topic) => group.classList.toggle("faded", chosen !== undefined && topic !== chosen)),
  };
}

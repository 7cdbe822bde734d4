import { computed } from "../api.js";
import { debounced, h, languageOf, show } from "../dom.js";
import { appPicker, empty, heading, list, row } from "../parts.js";
import { closeReader, read } from "../reader.js";
import { counted } from "../words.js";

const TYPING_PAUSE_MS = 120;
const PAGE = 48;
const KINDS = { "": "Every kind", contact: "Contacts", name: "Names", tag: "Tags" };
const asked = { query: "", kind: "" };

export function entitiesView(node) {
  const [directory, names, chosen] = [h("div"), h("div", { class: "names" }), h("div")];

  function load() {
    const given = { query: asked.query.trim(), kind: asked.kind, surfaces: asked.surfaces, limit: PAGE };
    const nothing = given.query
      ? empty("No such name", "Search finds words that are not names.")
      : empty("No names yet", "People, tags and names that recur will show here.");
    let heaviest;
    const draw = (entity) => tile(entity, entity.weight / (heaviest ??= entity.weight || 1), open);
    list(names, (cursor) => computed(node, "apple_list_entities", { ...given, cursor }), draw, nothing);
  }

  function open(entity, opener) {
    const mentions = h("div");
    const back = () => {
      closeReader();
      show(chosen);
      directory.hidden = false;
      opener.focus();
    };
    const about = [counted(entity.count, "item"), entity.aliases && `also ${entity.aliases.join(", ")}`].filter(
      Boolean,
    );
    const card = entity.ref && h("button", { class: "button", onclick: () => read(entity) }, "Contact card");
    const leave = h("button", { class: "button", onclick: back }, "All entities");
    directory.hidden = true;
    show(chosen, heading(entity.name, about.join(" · "), card, leave), mentions);
    leave.focus();
    const given = { entity: entity.name, surfaces: asked.surfaces };
    const words = [entity.name, ...(entity.aliases ?? [])].join(" ");
    const nothing = empty("No mentions", "Nothing in these apps names it.");
    list(
      mentions,
      (cursor) => computed(node, "apple_entity_items", { ...given, cursor }),
      (item) => row(item, words),
      nothing,
    );
  }

  const soon = debounced(load, TYPING_PAUSE_MS);
  const setting = (name) => (event) => {
    asked[name] = event.target.value;
    soon();
  };
  const box = h("input", {
    class: "grow",
    placeholder: "Find a name",
    "aria-label": "Name",
    value: asked.query,
    oninput: setting("query"),
  });
  const kinds = Object.entries(KINDS).map(([value, label]) =>
    h("option", { value, selected: value === asked.kind }, label),
  );
  show(
    directory,
    heading(
      "Entities",
      "The people, projects and places that keep coming up.",
      appPicker(asked, load, { notesFirst: false }),
    ),
    h("div", { class: "ends" }, box, h("select", { "aria-label": "Kind", onchange: setting("kind") }, kinds)),
    names,
  );
  show(node, directory, chosen);
  load();
}

function tile(entity, share, open) {
  return h(
    "button",
    { class: "tile", "data-item": "choice", vars: { share }, onclick: (event) => open(entity, event.currentTarget) },
    h("strong", { lang: languageOf(entity.name) }, entity.name),
    h("span", { class: "facts" }, [counted(entity.count, "item"), entity.kinds.join(", ")].join(" · ")),
  );
}

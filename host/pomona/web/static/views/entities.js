import { amend, asked } from "../address.js";
import { computed } from "../api.js";
import { debounced, h, languageOf, show } from "../dom.js";
import { list } from "../list.js";
import { appPicker, button, chosenApps, empty, heading, picker, row } from "../parts.js";
import { closeReader, read } from "../reader.js";
import { counted } from "../words.js";

const TYPING_PAUSE_MS = 120;
const PAGE = 48;
const KINDS = { "": "Every kind", contact: "Contacts", name: "Names", tag: "Tags" };

export function entitiesView(node) {
  const [directory, names, chosen] = [h("div"), h("div", { class: "names" }), h("div")];
  const fetchNames = (given) => computed(node, "apple_list_entities", { surfaces: chosenApps(), limit: PAGE, ...given });

  function load() {
    const { name: query, kind } = asked();
    const nothing = query
      ? empty("No such name", "Search finds words that are not names.")
      : empty("No names yet", "People, tags and names that recur will show here.");
    let heaviest;
    const draw = (entity) => tile(entity, entity.weight / (heaviest ??= entity.weight || 1), choose);
    list(names, (cursor) => fetchNames({ query, kind, cursor }), draw, nothing);
  }

  function choose(entity, opener) {
    amend({ entity: entity.name });
    open(entity, opener).focus();
  }

  // Gives the button that leads back.
  function open(entity, opener = box) {
    const mentions = h("div");
    const back = () => {
      closeReader();
      amend({ entity: "" });
      show(chosen);
      directory.hidden = false;
      opener.focus();
    };
    const about = [entity.count && counted(entity.count, "item"), entity.aliases && `also ${entity.aliases.join(", ")}`];
    const card = entity.ref && button("Contact card", () => read({ ref: entity.ref }));
    const leave = button("All entities", back);
    directory.hidden = true;
    show(chosen, heading(entity.name, about.filter(Boolean).join(" · "), card, leave), mentions);
    const given = { entity: entity.name, surfaces: chosenApps() };
    const words = [entity.name, ...(entity.aliases ?? [])].join(" ");
    const nothing = empty("No mentions", "Nothing in these apps names it.");
    list(
      mentions,
      (cursor) => computed(node, "apple_entity_items", { ...given, cursor }),
      (item) => row(item, words),
      nothing,
    );
    return leave;
  }

  async function openAddressed(name) {
    directory.hidden = true;
    const { items = [] } = await fetchNames({ query: name });
    open(items.find((each) => each.name === name) ?? { name });
  }

  const setting = (changes) => {
    amend(changes);
    load();
  };
  const box = h("input", {
    class: "grow",
    placeholder: "Find a name",
    "aria-label": "Name",
    value: asked().name,
    oninput: debounced(() => node.isConnected && setting({ name: box.value.trim() }), TYPING_PAUSE_MS),
  });
  const kinds = picker("Kind", Object.entries(KINDS), asked().kind ?? "", (kind) => setting({ kind }));
  show(
    directory,
    heading("Entities", "The people, projects and places that keep coming up.", appPicker(load, { notesFirst: false })),
    h("div", { class: "ends" }, box, kinds),
    names,
  );
  show(node, directory, chosen);
  load();
  if (asked().entity) openAddressed(asked().entity);
}

function tile(entity, share, open) {
  return h(
    "button",
    { class: "tile", "data-item": "", vars: { share }, onclick: (event) => open(entity, event.currentTarget) },
    h("strong", { lang: languageOf(entity.name) }, entity.name),
    h("span", { class: "facts" }, [counted(entity.count, "item"), entity.guess ? "a guess" : entity.kinds.join(", ")].join(" · ")),
  );
}

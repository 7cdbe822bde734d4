// The address is the page's state, `#view?setting=value&open=ref`, so that reload, Back and a bookmark all work.

const PANE = ["open", "attachment"];
const TYPED = ["q", "person", "folder", "name"];
const remembered = new Map(); // each view's last settings, for its link in the sidebar

export const viewName = () => location.hash.slice(1).split("?")[0];
export const asked = () => Object.fromEntries(new URLSearchParams(location.hash.split(/\?(.*)/s)[1]));

const written = (view, settings) =>
  `#${view}?${new URLSearchParams(Object.entries(settings).filter(([, value]) => value))}`.replace(/\?$/, "");
const withoutPane = () => Object.fromEntries(Object.entries(asked()).filter(([name]) => !PANE.includes(name)));
const place = () => written(viewName(), withoutPane());

let drawn;
let onArrival;

function settle() {
  drawn = place();
  remembered.set(viewName(), withoutPane());
}

function arrive() {
  const moved = place() !== drawn;
  settle();
  onArrival(moved);
}

// `arrived(moved)` is called now and after each navigation. `moved` is false if only the open item differs.
export function startRouting(arrived) {
  onArrival = arrived;
  addEventListener("popstate", arrive);
  arrive();
}

export function go(view, settings = remembered.get(view) ?? {}) {
  const address = written(view, settings);
  if (address !== location.hash) history.pushState(null, "", address);
  arrive();
}

// Records what the view has already done. Typing on in one field is one step of the history, however many keys it took.
export function amend(changes, { replace = false, state = history.state } = {}) {
  const before = asked();
  const address = written(viewName(), { ...before, ...changes });
  const differing = Object.entries(changes).filter(([name, value]) => (value || "") !== (before[name] ?? ""));
  const typedOn = ([name, value]) =>
    TYPED.includes(name) && value && before[name] && (value.startsWith(before[name]) || before[name].startsWith(value));
  history[replace || differing.every(typedOn) ? "replaceState" : "pushState"](state, "", address);
  settle();
}

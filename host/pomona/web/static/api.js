const RETRY_MS = 1000;

// The token arrives once in the address, and then lives in this origin's storage.
const given = new URLSearchParams(location.search).get("token");
if (given) {
  localStorage.setItem("token", given);
  history.replaceState(null, "", `/${location.hash}`);
}

const NO_ANSWER = { error: "Pomona is not answering.", hint: "Run `pomona ui` again." };

const send = (path, body, signal) =>
  fetch(path, {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${localStorage.getItem("token")}` },
    body: body && JSON.stringify(body),
    signal,
  });

// Gives the answer's JSON. A failure is {error, hint}, as a tool's is.
export const request = (path, body, signal) =>
  send(path, body, signal)
    .then((response) => response.json())
    .catch(() => NO_ANSWER);

// Gives {blob}, or a failure.
export const fetchFile = (ref, isItem) =>
  send("/api/file", { ref, is_item: isItem })
    .then(async (response) => (response.ok ? { blob: await response.blob() } : response.json()))
    .catch(() => NO_ANSWER);

// A `poll` is the page's own doing, and stays out of the activity.
export function call(tool, given = {}, { poll = false, signal } = {}) {
  const values = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== ""));
  return request(`/api/call/${tool}${poll ? "?poll" : ""}`, values, signal);
}

// What the host serves to this page: its apps and tools, or why it serves nothing.
export const host = { surfaces: [], tools: [] };

export async function reloadHost() {
  const { error, hint, surfaces = host.surfaces, tools = host.tools } = await request("/api/control");
  Object.assign(host, { error, hint, surfaces, tools });
}
await reloadHost();

export const appOf = (ref) => ref.split(":")[0];

// `notes://…` is a link into the app, and no ref.
export const isRef = (text) => /^\w+:[^\s/]\S*$/.test(text) && host.surfaces.includes(appOf(text));

// The answer of a tool that computes in the background. Nobody waits for it once `node` has left the page.
export async function computed(node, tool, given) {
  for (;;) {
    const page = await call(tool, given);
    if (page.state !== "running" || !node.isConnected) return page;
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

// An item of Files is its own attachment.
export const isFile = (ref) => appOf(ref) === "files";

const RETRY_MS = 1000;

// The token arrives once in the address, and then lives in this origin's storage.
const given = new URLSearchParams(location.search).get("token");
if (given) {
  localStorage.setItem("token", given);
  history.replaceState(null, "", `/${location.hash}`);
}

// Gives the answer's JSON. A failure is {error, hint}, as a tool's is.
export async function request(path, body) {
  try {
    const response = await fetch(path, {
      method: body ? "POST" : "GET",
      headers: { Authorization: `Bearer ${localStorage.getItem("token")}` },
      body: body && JSON.stringify(body),
    });
    return await response.json();
  } catch {
    return { error: "Pomona is not answering.", hint: "Run `pomona ui` again." };
  }
}

export function call(tool, given = {}, { poll = false } = {}) {
  const values = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== ""));
  return request(`/api/call/${tool}${poll ? "?poll" : ""}`, values);
}

// What the host serves to this page: its apps and tools.
export const host = await request("/api/control");

// The answer of a tool that computes in the background. Nobody waits for it once `node` has left the page.
export async function computed(node, tool, given) {
  for (;;) {
    const page = await call(tool, given);
    if (page.state !== "running" || !node.isConnected) return page;
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

// Wraps a request so that an answer which a newer one has overtaken never arrives.
export function newestOnly(ask) {
  let latest = 0;
  return (...values) => {
    const turn = ++latest;
    return new Promise((resolve) => ask(...values).then((answer) => turn === latest && resolve(answer)));
  };
}

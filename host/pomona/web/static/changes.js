// Keeps what is on the screen true: whatever follows the stores is asked to refresh when one of them changes.
import { request } from "./api.js";

const POLL_MS = 1500;
const followers = new Set();

// A stamp for each app, and for `access` (settings and permissions), `watches` and the `clock`.
async function fetchStamps() {
  const answer = await request("/api/stamps");
  return answer.error ? { access: answer.error } : answer;
}
let latest = fetchStamps();

// Take this before fetching what will be shown, so that no change falls between the fetch and `follow`.
export const moment = () => latest;

// Calls `refresh(changed)` while `node` is in the page. If that gives true, it is called again without a change.
export function follow(node, refresh, { since = latest, again = false } = {}) {
  followers.add({ node, refresh, since, again, busy: false });
}

// Whether some results have an item of an app that changed, or may now be out of bounds.
export function concerns(results, changed) {
  const text = JSON.stringify(results);
  return changed.has("access") || [...changed].some((app) => text.includes(`"${app}:`));
}

async function update(follower, now) {
  follower.busy = true;
  const before = await follower.since;
  const changed = new Set(Object.keys({ ...before, ...now }).filter((name) => before[name] !== now[name]));
  follower.since = now;
  try {
    if (changed.size || follower.again) follower.again = await follower.refresh(changed);
  } finally {
    follower.busy = false;
  }
}

async function look() {
  if (!document.hidden) {
    const now = (latest = await fetchStamps());
    for (const follower of followers) {
      if (!follower.node.isConnected) followers.delete(follower);
      else if (!follower.busy) update(follower, now);
    }
  }
  setTimeout(look, POLL_MS);
}
setTimeout(look, POLL_MS);

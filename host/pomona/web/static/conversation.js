// A chat message among its neighbours.
import { h, languageOf, outward } from "./dom.js";
import { capitalised, longDate } from "./words.js";

const PAUSE_MS = 3600e3; // after which the time is shown again
const TAPBACKS = { love: "❤️", like: "👍", dislike: "👎", laugh: "😂", emphasize: "‼️", question: "❓" };

// `text` is the message's own text, already paged. `read(item)` opens a neighbour.
export function conversation(message, text, read) {
  const all = [...(message.earlier ?? []), message, ...(message.later ?? [])];
  const entries = all.map((each, at) => {
    const before = all[at - 1];
    const paused = !before || new Date(each.date) - new Date(before.date) > PAUSE_MS;
    const time = (paused || each === message) && each.date && h("time", null, longDate(each.date));
    if (each.event)
      return [
        time,
        h("p", { class: "quiet" }, [each.from, ...Object.values(each.event)].join(" · ").replaceAll("_", " ")),
      ];
    const sender = !each.from_me && (paused || before.from !== each.from) && h("span", { class: "quiet" }, each.from);
    const side = each.from_me ? "mine" : "theirs";
    const lang = languageOf(each.text);
    const bubble =
      each === message
        ? h("div", { class: "bubble this", lang }, text, extras(each, true))
        : h(
            "button",
            { class: "bubble", lang, onclick: () => read({ ref: each.ref }) },
            each.text,
            each.truncated && "…",
            extras(each),
          );
    return [time, h("div", { class: side }, sender, bubble, remarks(each))];
  });
  return h("div", { class: "conversation" }, entries);
}

function extras({ attachments = [], link, app, unsent }, linked) {
  const card =
    link && (linked ? outward(link.url, { title: link.url }, link.title ?? link.url) : (link.title ?? link.url));
  const parts = [
    ...attachments.map((file) => `📎 ${file.name}`),
    card,
    app && (app.title ?? app.name),
    unsent && "Unsent",
  ];
  return parts.filter(Boolean).map((part) => h("i", null, part));
}

function remarks(message) {
  const words = [
    ...(message.reactions ?? []).map(({ kind, from }) => `${TAPBACKS[kind] ?? kind} ${from}`),
    message.reply_to_text && `In reply to “${message.reply_to_text}”`,
    message.edited && "Edited",
    message.partly_unsent && "Partly unsent",
    message.problem,
    ["failed", "scheduled"].includes(message.status) && capitalised(message.status),
  ].filter(Boolean);
  return words.length > 0 && h("span", { class: "quiet" }, words.join(" · "));
}

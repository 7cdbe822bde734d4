// An item's fields in the reading pane. Any field is shown, so that a third party's items read as well as Apple's.
import { isRef } from "./api.js";
import { h, languageOf, outward } from "./dom.js";
import { capitalised, clock, dayOfYear, fileSize, longDate } from "./words.js";

const SHOWN_ELSEWHERE = new Set(
  `surface title text format truncated next_cursor total_chars degraded revision snippet problem index
   attachments total_attachments start end all_day next_start links total_links thread pagesRead failure
   picture picture_urls page next_page scanned_pages`.split(/\s+/),
);
// These repeat the title or another field.
const REDUNDANT = new Set(
  "name first_name last_name date_sent last_visit visit_times time_zone has_attachment next_birthday local_time".split(" "),
);
// Their values are Pomona's own words, such as `no_reply`. Any other field's are the user's, and stay as typed.
const CODED = new Set("response my_response status availability role kind type category transcript priority".split(" "));
const FIRST = ["next", "when", "began", "due", "from", "to", "cc", "bcc", "date"];
const NOT_FOR_PEOPLE = /(^|_)(id|ref|source|refs)$/;
const ISO_DATE = /^\d{4}-\d\d-\d\d(T[\d:]+[+-][\d:]+)?$/;
const YEARLESS = /^--\d\d-\d\d$/;
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const WEB_ADDRESS = /^https?:\/\/\S+$/;

// `read(item)` opens another item that a field refers to.
export function fields(item, read) {
  const given = {
    ...item,
    not_downloaded: item.downloaded === false,
    next: item.next_start && period(moved(item, item.next_start)),
    [item.next_start ? "began" : "when"]: period(item),
    category: item.category !== "person" && item.category,
    size: Number.isInteger(item.size) ? fileSize(item.size) : item.size,
    url: WEB_ADDRESS.test(item.url) && item.url,
  };
  if (given.created === (given.date ?? given.modified)) delete given.created;
  const rank = ([name]) => (FIRST.includes(name) ? FIRST.indexOf(name) : FIRST.length);
  const shown = Object.entries(given)
    .filter(([name]) => !SHOWN_ELSEWHERE.has(name) && !REDUNDANT.has(name) && !NOT_FOR_PEOPLE.test(name))
    .filter(([, value]) => (value || value === 0) && value.length !== 0 && !UUID.test(value))
    .sort((one, other) => rank(one) - rank(other));
  const flags = shown
    .filter(([, value]) => value === true)
    .map(([name]) => h("span", { class: "flag" }, capitalised(name)));
  const rows = shown
    .filter(([, value]) => value !== true)
    .map(([name, value]) => [
      h("dt", null, label(name)),
      h("dd", { lang: languageOf(JSON.stringify(value)) }, field(value, read, name)),
    ]);
  return [flags.length > 0 && h("p", { class: "flags" }, flags), h("dl", null, rows)];
}

const label = (name) => capitalised(name.replace(/(^|_)url$/, "$1link"));

// Only letters are decoded: other characters could disguise where a link leads.
const legible = (url) =>
  url.replace(/(%[89a-f][\da-f])+/gi, (escaped) => {
    const decoded = new URLSearchParams(`q=${escaped}`).get("q");
    return /^\p{L}+$/u.test(decoded) ? decoded : escaped;
  });

// A series at a later start. Whole days are counted in UTC, which has no summer time.
function moved({ start, end, all_day }, next) {
  const ending = end && new Date(new Date(next).getTime() + (new Date(end) - new Date(start))).toISOString();
  return { start: next, end: all_day ? end && ending.slice(0, 10) : ending, all_day };
}

function period({ start, end, all_day: allDay }) {
  if (!start) return null;
  if (!end || +new Date(end) === +new Date(start)) return longDate(start) + (allDay ? ", all day" : "");
  const sameDay = !allDay && new Date(start).toDateString() === new Date(end).toDateString();
  return `${longDate(start)} – ${sameDay ? clock(new Date(end)) : longDate(end)}`;
}

function field(value, read, name) {
  if (Array.isArray(value)) {
    if (value.some((each) => typeof each === "object")) return value.map((each) => h("div", null, field(each, read)));
    return value.map((each, at) => [at > 0 && ", ", field(each, read)]);
  }
  if (value && typeof value === "object") return record(value, read);
  if (WEB_ADDRESS.test(value)) return outward(value, null, legible(value));
  if (CODED.has(name)) return String(value).replaceAll("_", " ");
  if (YEARLESS.test(value)) return dayOfYear(value);
  if (isRef(String(value))) return h("button", { class: "mention", onclick: () => read({ ref: value }) }, "Open");
  return ISO_DATE.test(value) ? longDate(value) : String(value);
}

// Its main value, then the rest quietly: "+1 212 555 0133  mobile".
function record(value, read) {
  const main = ["value", "title", "name"].find((name) => value[name]);
  const [first, ...rest] = Object.entries(value)
    .filter(([name, each]) => each && !NOT_FOR_PEOPLE.test(name) && !(name === "url" && value.ref))
    .sort(([one], [other]) => (other === main) - (one === main))
    .map(([name, each]) => (each === true ? name.replaceAll("_", " ") : field(each, read, name)));
  return [
    value.ref ? h("button", { class: "mention", onclick: () => read(value) }, first ?? "Open") : first,
    rest.map((each) => h("span", { class: "quiet" }, " · ", each)),
  ];
}

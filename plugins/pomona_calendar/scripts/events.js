// What all of Calendar's scripts share. An event travels as its "fields": summary, location, description, url, and
// `when`, which is {all_day, start, end}. Its times are ISO instants, or the first and last day if it is all day.

const TEXTS = ["summary", "location", "description", "url"];
const ALARMS = ["displayAlarms", "soundAlarms", "mailAlarms", "openFileAlarms"];

// Listing a calendar's ids takes seconds, so it is done once.
const listedIds = {};

function idsIn(app, index) {
  return (listedIds[index] = listedIds[index] || app.calendars[index].events.uid());
}

// A calendar has no id that a script can read. Of several with one name, it is the one that holds `landmark`.
function calendarIndex(app, wanted) {
  let found = app.calendars.name().flatMap((name, index) => (name === wanted.name ? [index] : []));
  if (!found.length) refuse("Calendar shows no calendar of that name.", "List the calendars again.");
  if (found.length > 1 || wanted.has_namesake) {
    found = found.filter((index) => wanted.landmark && idsIn(app, index).includes(wanted.landmark));
    if (found.length !== 1) {
      refuse("Several calendars have that name, and scripts cannot tell them apart.", "Rename one in Calendar.");
    }
  }
  if (!app.calendars[found[0]].writable()) refuse("That calendar is read-only.", "Choose another calendar.");
  return found[0];
}

// Some kinds of account may report the iCalendar UID instead of the store's id, so `ids` has both.
function locate(app, target) {
  const index = calendarIndex(app, target.calendar);
  const id = target.ids.find((each) => idsIn(app, index).includes(each));
  const gone = "Calendar does not have that event any more. Undoing a deletion makes a copy, which has a new ref.";
  if (!id) refuse(gone, "List the events again for a current ref, and change or delete that one directly.");
  const event = app.calendars[index].events[idsIn(app, index).indexOf(id)]();
  if (event.uid() !== id) refuse("The calendar changed while it was being read.", "Try again.");
  return { event, id, index };
}

function stateOf(event) {
  const [start, end, allDay] = [event.startDate(), event.endDate(), event.alldayEvent()];
  const when = allDay
    ? { all_day: true, start: dayOf(start), end: dayOf(new Date(Math.max(start, end - 1000))) }
    : { all_day: false, start: start.toISOString(), end: end.toISOString() };
  const fields = Object.fromEntries(TEXTS.map((name) => [name, event[name]() || ""]));
  const alarms = ALARMS.map((kind) => JSON.stringify((optional(() => event[kind].triggerInterval()) || []).sort()));
  return { ...fields, when, repeats: Boolean(event.recurrence()), attendees: event.attendees.length, alarms };
}

function requireUnchanged(event, expected) {
  const state = stateOf(event);
  if (!matches(state, expected)) {
    refuse("The event has changed since, so it was left alone.", "Read it again, and change it as it is now.");
  }
  return state;
}

// Goes by the keys of `expected`, which may be from a journal entry that has fewer.
function matches(actual, expected) {
  if (typeof expected !== "object") return actual === expected;
  return Object.keys(expected).every((key) => matches(actual[key], expected[key]));
}

// A day is one on this Mac's clock, whatever the caller's zone.
function datesOf(when) {
  if (!when.all_day) return [new Date(when.start), new Date(when.end)];
  const local = (day, ...time) => {
    const [year, month, date] = day.split("-").map(Number);
    return new Date(year, month - 1, date, ...time);
  };
  return [local(when.start), local(when.end, 23, 59, 59)];
}

function dayOf(date) {
  return new Date(Date.UTC(date.getFullYear(), date.getMonth(), date.getDate())).toISOString().slice(0, 10);
}

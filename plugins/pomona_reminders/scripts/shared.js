// Finding reminders, and reading and setting their fields. A reminder is named by {id, list: {id, name}}.
// An event can take most of a second and the timeout is for a whole script, so each script changes one reminder.

const ID_PREFIX = "x-apple-reminder://";
const DATE_FIELDS = ["dueDate", "remindMeDate", "completionDate", "creationDate", "modificationDate"];

function uuidOf(id) {
  return id.split("/").pop().toUpperCase();
}

// A list has `name` only if no other does.
function findList(app, wanted) {
  const ids = app.lists.id();
  let found = ids.filter((id) => uuidOf(id) === wanted.id);
  if (!found.length && wanted.name) {
    const names = app.lists.name();
    found = ids.filter((_, at) => names[at] === wanted.name);
  }
  if (found.length !== 1) refuse("Reminders does not have that list.", "apple_reminders_list_lists shows the lists.");
  return app.lists.byId(found[0]);
}

// Gives the reminder and its `fields`. Always through its list: asking the application for one can hang for minutes.
function findReminder(list, item, fields = []) {
  const reminder = list.reminders.byId(ID_PREFIX + item.id);
  const expected = Object.keys(item.expect || {});
  let now;
  if (!exists(() => (now = readFields(reminder, [...new Set(["id", ...fields, ...expected])])))) {
    refuse("The reminder is no longer in its list: it was moved or deleted.", "Search again for a current ref.");
  }
  const changed = expected.filter((field) => !same(now[field], item.expect[field]));
  if (changed.length) {
    refuse(`The reminder has changed since (${changed.join(", ")}).`, "Read it, and change it directly if need be.");
  }
  return [reminder, Object.fromEntries(fields.map((field) => [field, now[field]]))];
}

// The day and clock are this Mac's, in which an all-day reminder is due at midnight.
function plainDate(date) {
  if (!date) return null;
  return {
    seconds: Math.floor(date.getTime() / 1000),
    day: [date.getFullYear(), date.getMonth() + 1, date.getDate()],
    midnight: date.getTime() === new Date(date.getFullYear(), date.getMonth(), date.getDate()).getTime(),
  };
}

// After a write, pass `optional` as the guard: a field that cannot be read must not hide that the write happened.
function readFields(reminder, fields, guard = (get) => get()) {
  // One event gives them all. It includes `container`, which is known to fail, so each field can be asked for instead.
  const all = optional(() => reminder.properties()) || {};
  const read = (field) => {
    const value = all[field] === undefined ? guard(() => reminder[field]()) : all[field];
    return DATE_FIELDS.includes(field) ? plainDate(value) : field === "body" ? value || "" : value;
  };
  return Object.fromEntries(fields.map((field) => [field, read(field)]));
}

// A date is {seconds}, or for a whole day just {day}. Never text, which each locale reads its own way.
function same(actual, wanted) {
  if (!actual || !wanted || typeof wanted !== "object") return actual === wanted;
  if ("seconds" in wanted) return actual.seconds === wanted.seconds;
  return actual.midnight && actual.day.join() === wanted.day.join();
}

// Sets the fields in order. One that the app refuses must not hide that the others were set: see missedFields.
function setFields(reminder, values) {
  for (const [field, value] of Object.entries(values)) {
    optional(() => {
      if (!DATE_FIELDS.includes(field)) reminder[field] = value;
      else if ("seconds" in value) reminder[field] = new Date(value.seconds * 1000);
      else reminder.alldayDueDate = new Date(value.day[0], value.day[1] - 1, value.day[2]);
    });
  }
}

function missedFields(state, values) {
  return Object.keys(values).filter((field) => !same(state[field], values[field]));
}

// Finding reminders, and reading and setting their fields. A reminder is named by {id, list: {id, name}}.

const ID_PREFIX = "x-apple-reminder://";
const DATE_FIELDS = ["dueDate", "remindMeDate", "completionDate", "creationDate", "modificationDate"];

function uuidOf(id) {
  return id.split("/").pop().toUpperCase();
}

// Gives a function that finds lists, having asked the app for their ids once. A list has `name` only if no other does.
function listFinder(app) {
  const ids = app.lists.id();
  return (wanted) => {
    let found = ids.filter((id) => uuidOf(id) === wanted.id);
    if (!found.length && wanted.name) {
      const names = app.lists.name();
      found = ids.filter((_, at) => names[at] === wanted.name);
    }
    if (found.length !== 1) refuse("Reminders does not have that list.", "apple_reminders_list_lists shows the lists.");
    return app.lists.byId(found[0]);
  };
}

// Always through its list: asking the application for a reminder can hang for minutes.
function findReminder(list, item) {
  const reminder = list.reminders.byId(ID_PREFIX + item.id);
  if (!exists(() => reminder.id())) {
    refuse("The reminder is no longer in its list: it was moved or deleted.", "Search again for a current ref.");
  }
  const now = readFields(reminder, Object.keys(item.expect || {}));
  const changed = Object.keys(now).filter((field) => !same(now[field], item.expect[field]));
  if (changed.length) {
    refuse(`The reminder has changed since (${changed.join(", ")}).`, "Read it, and change it directly if need be.");
  }
  return reminder;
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
  const read = (field) => {
    const value = guard(() => reminder[field]());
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

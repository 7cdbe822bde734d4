// Assigns input.fields to input.target if it is still as input.expected, and reads it back.
function main(app, input) {
  const { event } = locate(app, input.target);
  const before = requireUnchanged(event, input.expected);
  try {
    assign(event, input.fields, before.when);
  } catch (error) {
    if (APP_WIDE_ERRORS.includes(error.errorNumber)) throw error;
    // If some of it was saved, the caller must hear what, and be able to undo it.
    const after = optional(() => stateOf(event));
    if (after && matches(after, before)) throw error;
    return after;
  }
  return optional(() => stateOf(event));
}

// There is no transaction: the dates, which can be refused, go first.
function assign(event, fields, current) {
  if (fields.when) {
    const [start, end] = datesOf(fields.when);
    if (!fields.when.all_day && current.all_day) event.alldayEvent = false;
    // Each is saved on its own, and the start may never pass the end.
    if (start >= event.endDate()) {
      event.endDate = end;
      event.startDate = start;
    } else {
      event.startDate = start;
      event.endDate = end;
    }
    if (fields.when.all_day) event.alldayEvent = true;
  }
  for (const name of TEXTS) if (name in fields) event[name] = fields[name];
}

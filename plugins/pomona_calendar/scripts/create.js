// Makes an event of input.fields in input.calendar, and reads it back.
function main(app, { calendar, fields }) {
  const [startDate, endDate] = datesOf(fields.when);
  const event = app.Event({ summary: fields.summary, startDate, endDate });
  app.calendars[calendarIndex(app, calendar)].events.push(event);
  // What is assigned before the push is lost. The event exists now, so a field that fails must not lose its id.
  if (fields.when.all_day) optional(() => (event.alldayEvent = true));
  for (const name of TEXTS) if (name !== "summary" && fields[name]) optional(() => (event[name] = fields[name]));
  return { id: optional(() => event.uid()), state: optional(() => stateOf(event)) };
}

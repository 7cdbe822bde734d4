// A real move, which keeps what scripts cannot see. It may give the reminder a new id.
function main(app, item) {
  const target = findList(app, item.to);
  const [reminder, marks] = findReminder(findList(app, item.list), item, ["name", "creationDate"]);
  const known = new Set(target.reminders.id());
  app.move(reminder, { to: target });
  const arrived = (optional(() => target.reminders.id()) || []).filter((id) => !known.has(id));
  const read = (id, fields) => readFields(target.reminders.byId(id), fields, optional);
  const isIt = (id) => !missedFields(read(id, Object.keys(marks)), marks).length;
  const id = arrived.find((each) => uuidOf(each) === item.id) || arrived.find(isIt);
  if (id) return { id: uuidOf(id), after: read(id, item.read) };
  if (optional(() => reminder.id())) refuse("Reminders did not move it.", "Drag it to the list in the app.");
  return { id: null };
}

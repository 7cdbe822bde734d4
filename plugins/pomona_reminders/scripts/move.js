// A real move, which keeps what scripts cannot see. It may give the reminder a new id.
function main(app, input) {
  const findList = listFinder(app);
  return each(input.items, (item) => {
    const source = findList(item.list);
    const target = findList(item.to);
    const [reminder, marks] = findReminder(source, item, ["name", "creationDate"]);
    const known = new Set(target.reminders.id());
    app.move(reminder, { to: target });
    const arrived = target.reminders.id().filter((id) => !known.has(id));
    const isIt = (id) => !missedFields(readFields(target.reminders.byId(id), Object.keys(marks)), marks).length;
    const id = arrived.find((each) => uuidOf(each) === item.id) || arrived.find(isIt);
    if (id) return { id: uuidOf(id), after: readFields(target.reminders.byId(id), item.read, optional) };
    if (exists(() => source.reminders.byId(ID_PREFIX + item.id).id())) {
      refuse("Reminders did not move it.", "Drag it to the list in the app.");
    }
    return { id: null };
  });
}

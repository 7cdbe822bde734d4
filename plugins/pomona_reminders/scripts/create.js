function main(app, item) {
  const { name, ...rest } = item.set;
  const reminder = app.Reminder({ name });
  findList(app, item.list).reminders.push(reminder);
  setFields(reminder, rest); // only now: what is set before the push is dropped
  const { id, ...after } = readFields(reminder, ["id", ...item.read], optional);
  return { id: id && uuidOf(id), after, missed: missedFields(after, item.set) };
}

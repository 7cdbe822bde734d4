function main(app, input) {
  const findList = listFinder(app);
  return each(input.items, (item) => {
    const { name, ...rest } = item.set;
    const reminder = app.Reminder({ name });
    findList(item.list).reminders.push(reminder);
    setFields(reminder, rest); // only now: what is set before the push is dropped
    const { id, ...after } = readFields(reminder, ["id", ...item.read], optional);
    return { id: uuidOf(id || reminder.id()), after, missed: missedFields(after, item.set) };
  });
}

// Sets fields, and gives those in `read` as they were and as they are. `append` goes at the end of the notes.
function main(app, item) {
  const [reminder, before] = findReminder(findList(app, item.list), item, item.read);
  const values = { ...item.set };
  // Asked for by name before they are replaced: among all properties, unreadable notes could look empty.
  if (item.append || "body" in values) before.body = reminder.body() || "";
  const notes = "body" in values ? values.body : before.body;
  if (item.append) values.body = notes ? `${notes}\n\n${item.append}` : item.append;
  // Completing again would move the completion date.
  if (values.completed === before.completed) delete values.completed;
  setFields(reminder, values);
  const after = readFields(reminder, item.read, optional);
  return { before, after, asked: Object.keys(values), missed: missedFields(after, values) };
}

function main(app, item) {
  const [reminder] = findReminder(findList(app, item.list), item);
  app.delete(reminder);
  if (optional(() => reminder.id())) refuse("Reminders did not delete it.", "Delete it in the app.");
  return {};
}

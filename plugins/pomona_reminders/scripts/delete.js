function main(app, input) {
  const findList = listFinder(app);
  return each(input.items, (item) => {
    const list = findList(item.list);
    const [reminder] = findReminder(list, item);
    app.delete(reminder);
    if (exists(() => list.reminders.byId(ID_PREFIX + item.id).id())) {
      refuse("Reminders did not delete it.", "Delete it in the app.");
    }
    return {};
  });
}

// Everything, one event for each field: reading reminder by reminder takes minutes.

const FIELDS = [
  ...["name", "body", "completed", "priority", "flagged"],
  ...["dueDate", "completionDate", "creationDate", "modificationDate"],
];
const LIST_CHANGED = -1719;

function main(app) {
  const accountNames = app.accounts.name();
  const accounts = app.accounts.id().map((id, at) => ({
    id: uuidOf(id),
    name: accountNames[at],
    lists: app.accounts.byId(id).lists.id().map(uuidOf),
  }));
  const listIds = app.lists.id();
  const listNames = app.lists.name();
  // One event for all lists is undocumented, so each list can be asked instead.
  const column = (field) =>
    optional(() => app.lists.reminders[field]()) || listIds.map((id) => app.lists.byId(id).reminders[field]());
  const ids = column("id");
  const columns = FIELDS.map(column);
  // The columns belong together only if nothing came, went or moved between the events.
  if (JSON.stringify([listIds, ids]) !== JSON.stringify([app.lists.id(), column("id")])) {
    throw { errorNumber: LIST_CHANGED, message: "The reminders changed." };
  }
  const lists = listIds.map((listId, list) => ({
    id: uuidOf(listId),
    name: listNames[list],
    reminders: ids[list].map((id, row) => {
      const reminder = { id: uuidOf(id) };
      FIELDS.forEach((field, at) => {
        const value = columns[at][list][row];
        reminder[field] = DATE_FIELDS.includes(field) ? plainDate(value) : value;
      });
      return reminder;
    }),
  }));
  return { accounts, lists };
}

// Changes the card `input.id`, or makes one. A step that the app refuses does not stop the rest, since what was done so
// far would stay pending unseen: the card is saved, and the caller compares what is read back with what it asked for.
function main(app, input) {
  const hadUnsavedEdits = app.unsaved();
  const person = input.id ? findPerson(app, input.id) : makePerson(app, input.fields);
  const id = person.id();
  for (const [name, value] of Object.entries(input.fields)) {
    if (!input.id && TEXT_FIELDS.includes(name)) continue;
    optional(() => {
      // Noon keeps it the same day in nearly every time zone.
      person[name] = name === "birthDate" && value ? new Date(value[0], value[1] - 1, value[2], 12) : value;
    });
  }
  for (const phone of input.phones || []) optional(() => person.phones.push(app.Phone(phone)));
  for (const email of input.emails || []) optional(() => person.emails.push(app.Email(email)));
  for (const [kind, ids] of Object.entries(input.remove || {})) {
    for (const each of ids) optional(() => app.delete(person[kind].byId(each)));
  }
  save(app, id);
  return { card: describe(findPerson(app, id)), hadUnsavedEdits: hadUnsavedEdits };
}

function makePerson(app, fields) {
  const person = app.Person(Object.fromEntries(Object.entries(fields).filter(([name]) => TEXT_FIELDS.includes(name))));
  app.people.push(person);
  return person;
}

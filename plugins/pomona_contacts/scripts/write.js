// Changes the card `input.id`, or makes one. A step that the app refuses does not stop the rest, since what was done so
// far would stay pending unseen: the card is saved, and the caller reads it back to see what was taken.
function main(app, input) {
  const hadUnsavedEdits = app.unsaved();
  const person = input.id ? findPerson(app, input.id) : makePerson(app, input.fields);
  const id = input.id || person.id();
  for (const [name, value] of Object.entries(input.fields)) {
    if (!input.id && TEXT_FIELDS.includes(name)) continue;
    optional(() => {
      // Noon keeps it the same day in nearly every time zone.
      person[name] = name === "birthDate" && value ? new Date(value[0], value[1] - 1, value[2], 12) : value;
    });
  }
  // A handle with an id is removed, and one without is added.
  for (const [kind, handle] of input.handles) {
    if (handle.id) optional(() => app.delete(person[kind].byId(handle.id)));
    else optional(() => person[kind].push(kind === "phones" ? app.Phone(handle) : app.Email(handle)));
  }
  save(app, id);
  return { id, hadUnsavedEdits };
}

function makePerson(app, fields) {
  const person = app.Person(Object.fromEntries(Object.entries(fields).filter(([name]) => TEXT_FIELDS.includes(name))));
  app.people.push(person);
  return person;
}

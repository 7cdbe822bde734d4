// Undoes create_contact. No tool deletes any other card.
function main(app, input) {
  const hadUnsavedEdits = app.unsaved();
  app.delete(findPerson(app, input.id));
  save(app, input.id);
  if (exists(() => app.people.byId(input.id).id())) refuse("Contacts kept the card.", "Delete it in the app.");
  return { hadUnsavedEdits: hadUnsavedEdits };
}

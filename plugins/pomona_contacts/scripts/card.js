// Shared by the scripts. Fields go by their scripting names, and a birthday is [year, month, day] on the Mac's clock.

const TEXT_FIELDS = [
  "title", "firstName", "middleName", "lastName", "suffix", "nickname", "maidenName", "phoneticFirstName",
  "phoneticMiddleName", "phoneticLastName", "organization", "department", "jobTitle", "note",
];

function findPerson(app, id) {
  const person = app.people.byId(id);
  if (!exists(() => person.id())) refuse("Contacts does not have that card any more.", "Search again for a current ref.");
  return person;
}

function dayOf(date) {
  return date ? [date.getFullYear(), date.getMonth() + 1, date.getDate()] : null;
}

// Nothing persists until this. It also commits whatever the user has half typed in the app.
function save(app, id) {
  const saved = optional(() => {
    app.save();
    return true;
  });
  if (!saved) {
    refuse(
      `Contacts could not save the card ${id}. The change is pending there, and the next save will commit it.`,
      "Do not repeat it. Look at the card in Contacts.",
    );
  }
}

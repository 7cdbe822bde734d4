// All that shows whether a card has changed. Its modification date does not: syncing moves that too.
// The fullest card takes 39 events, which is as many as a script has time for.

// What no tool writes, and the two properties by which a change to it shows.
const OTHER_ELEMENTS = {
  addresses: ["formattedAddress", "label"],
  urls: ["value", "label"],
  relatedNames: ["value", "label"],
  customDates: ["value", "label"],
  socialProfiles: ["userName", "url"],
  instantMessages: ["userName", "label"],
  groups: ["id"],
};

function main(app, { id }) {
  const person = findPerson(app, id);
  const fields = Object.fromEntries(TEXT_FIELDS.map((name) => [name, person[name]() || ""]));
  const details = Object.entries(OTHER_ELEMENTS).map(([kind, names]) => optional(() => rows(person[kind], names)));
  const labelled = (elements) =>
    rows(elements, ["id", "label", "value"]).map(([id, label, value]) => ({ id, label, value }));
  return {
    id: id,
    name: person.name(),
    fields: { ...fields, company: Boolean(person.company()), birthDate: dayOf(person.birthDate()) },
    phones: labelled(person.phones),
    emails: labelled(person.emails),
    others: details.map((found) => found && found.length),
    hasPhoto: Boolean(optional(() => person.image())),
    details: details,
    isMe: optional(() => app.myCard.id()) === id,
  };
}

// One event for each property, however many elements there are, and only one if there are none.
function rows(elements, [first, ...others]) {
  const leading = elements[first]();
  const columns = leading.length ? [leading, ...others.map((name) => elements[name]())] : [];
  return leading.map((_, at) => columns.map((column) => column[at] || ""));
}

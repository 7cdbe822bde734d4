// Every card, a property at a time: one event for each person would take minutes.
function main(app) {
  const people = app.people;
  const groups = app.groups;
  const list = (elements, value) => ({ labels: elements.label(), values: elements[value]() });
  const ids = people.id();
  const groupIds = groups.id();
  const read = {
    ids: ids,
    fields: Object.fromEntries(TEXT_FIELDS.map((name) => [name, people[name]()])),
    companies: people.company(),
    birthdays: people.birthDate().map(dayOf),
    lists: {
      phones: list(people.phones, "value"),
      emails: list(people.emails, "value"),
      addresses: list(people.addresses, "formattedAddress"),
      urls: list(people.urls, "value"),
      related_names: list(people.relatedNames, "value"),
    },
    groups: { ids: groupIds, names: groups.name(), members: groups.people.id(), children: groups.groups.id() },
    me: optional(() => app.myCard.id()),
  };
  // The columns go together by position, so a card that came or went meanwhile would give someone another's number.
  if (JSON.stringify([people.id(), groups.id()]) !== JSON.stringify([ids, groupIds])) {
    throw { errorNumber: -1719, message: "The cards changed." };
  }
  return read;
}

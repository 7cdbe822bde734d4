// Deletes each of input.targets that is still as its `expected`.
function main(app, input) {
  // All are found first, since each deletion renumbers the rest.
  const located = each(input.targets, (target) => {
    const found = locate(app, target);
    requireUnchanged(found.event, target.expected);
    return found;
  });
  const deleted = onSuccess(located, (found) => {
    app.delete(found.event);
    return found;
  });
  // Calendar can answer as if it had deleted an event that it keeps. Only absence counts.
  for (const index of Object.keys(listedIds)) delete listedIds[index];
  return onSuccess(deleted, ({ id, index }) => {
    if (idsIn(app, index).includes(id)) refuse("Calendar did not delete the event.", "Delete it in Calendar.");
    return true;
  });
}

// Like `each`, for those outcomes that have a value. The others stay as they are.
function onSuccess(outcomes, act) {
  const next = each(
    outcomes.filter((outcome) => outcome.value),
    (outcome) => act(outcome.value),
  );
  return outcomes.map((outcome) => (outcome.value ? next.shift() : outcome));
}

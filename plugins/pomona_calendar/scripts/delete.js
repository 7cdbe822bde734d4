// Deletes the target if it is still as target.expected, and says whether it was seen to be gone.
function main(app, target) {
  const { event, id, index } = locate(app, target);
  requireUnchanged(event, target.expected);
  app.delete(event);
  // Calendar can answer as if it had deleted an event that it keeps. Only absence counts.
  const left = optional(() => app.calendars[index].events.uid());
  if (left && left.includes(id)) refuse("Calendar did not delete the event.", "Delete it in Calendar.");
  return Boolean(left);
}

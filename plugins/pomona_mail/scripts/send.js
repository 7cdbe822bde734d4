// Sends the outgoing message that compose.js left open, if it still goes to the same people.
function main(app, input) {
  const outgoing = app.outgoingMessages.byId(input.outgoing);
  const addresses = Object.values(addressesOf(outgoing)).flat();
  if (addresses.some((address) => !input.approved.includes(address.toLowerCase()))) {
    refuse("The recipients have changed since they were approved, so nothing was sent.", "Look at the draft in Mail.");
  }
  return outgoing.send();
}

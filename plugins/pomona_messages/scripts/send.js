// Sends input.text or input.file, once, to the chat input.chat or else to input.handle over input.service.

function main(app, input) {
  const content = input.file ? Path(input.file) : input.text;
  if (input.chat) {
    // By id and exactly as stored: by name a group is not found, and a rewritten id sends to nobody.
    const chat = app.chats.byId(input.chat);
    // "No such object" is the one error after which nothing can have gone out. It also comes for valid ids.
    if (exists(() => chat.id()) && exists(() => app.send(content, { to: chat }))) return "chat";
    if (!input.handle) {
      refuse("Nothing was sent: Messages does not know this group.", "Open the group in Messages, then try again.");
    }
  }
  app.send(content, { to: account(app, input.service).participants.byName(input.handle) });
  return "participant";
}

function account(app, service) {
  // Some accounts cannot tell their type.
  const found = app.accounts().find((each) => optional(() => each.serviceType() === service && each.enabled()));
  if (found) return found;
  refuse(
    `Nothing was sent: Messages has no ${service} account that is switched on.`,
    service === "iMessage"
      ? "Sign in under Messages > Settings > iMessage."
      : "Switch on Text Message Forwarding for this Mac in the iPhone's settings.",
  );
}

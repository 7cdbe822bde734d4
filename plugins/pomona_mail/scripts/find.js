// The message with input.id, or null. Any mailbox of an account finds each of its messages by id.
function main(app, input) {
  for (const owner of [...app.accounts(), app]) {
    const message = owner.mailboxes[0].messages.byId(input.id);
    if (optional(() => message.id()) === null) continue;
    const box = message.mailbox();
    const account = optional(() => box.account.id());
    const path = pathOf(box, box.name(), account && box.account.name());
    return { account, path, ...envelopeOf(message), ...addressesOf(message) };
  }
  return null;
}

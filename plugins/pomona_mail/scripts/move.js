// One move, and never a copy and a delete: on Gmail that strips the labels and ends in the Trash.
function main(app, input) {
  const message = messageAt(app, input.target);
  app.move(message, { to: mailboxAt(app, input.to) });
  return { gone: afterwards(() => !exists(() => message.id())) };
}

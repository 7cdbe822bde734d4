// One move each, and never a copy and a delete: on Gmail that strips the labels and ends in the Trash.
function main(app, input) {
  return each(input.items, (item) => {
    const message = messageAt(app, item.target);
    app.move(message, { to: mailboxAt(app, item.to) });
    return { gone: !exists(() => message.id()) };
  });
}

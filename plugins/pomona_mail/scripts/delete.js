function main(app, input) {
  const message = messageAt(app, input.target);
  const account = input.target.place.account;
  const permanent = input.inTrash || (account !== null && !ownerOf(app, account).moveDeletedMessagesToTrash());
  if (permanent && !input.permanently) {
    refuse(
      "This account does not keep deleted mail in the Trash, so nothing was deleted.",
      "Move it to another mailbox, or if the user wants it gone for good, pass permanently=true.",
    );
  }
  app.delete(message);
  return { permanent, gone: afterwards(() => !exists(() => message.id())) };
}

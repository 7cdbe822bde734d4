// An item's `content`, if it has one, is what a draft must still say.
function main(app, input) {
  return each(input.items, (item) => {
    const message = messageAt(app, item.target);
    const account = item.target.place.account;
    const permanent = item.inTrash || (account !== null && !ownerOf(app, account).moveDeletedMessagesToTrash());
    if (permanent && !input.permanently) {
      refuse(
        "This account does not keep deleted mail in the Trash, so nothing was deleted.",
        "Move it to another mailbox, or if the user wants it gone for good, pass permanently=true.",
      );
    }
    if (item.content !== undefined && message.content() !== item.content) {
      refuse("The draft has changed since, so it was left alone.", "Delete it in Mail if it is not wanted.");
    }
    app.delete(message);
    return { permanent, gone: !exists(() => message.id()) };
  });
}

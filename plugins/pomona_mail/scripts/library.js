// The accounts, their addresses, and with input.mailboxes the paths of all mailboxes.
function main(app, input) {
  const paths = (owner, name) => (input.mailboxes ? owner.mailboxes().map((box) => pathOf(box, name)) : []);
  const accounts = app.accounts().map((account) => {
    const name = account.name();
    return {
      id: account.id(),
      name,
      fullName: optional(() => account.fullName()),
      addresses: account.emailAddresses() || [],
      mailboxes: paths(account, name),
    };
  });
  return { accounts, local: paths(app, null), primary: optional(() => app.primaryEmail()) };
}

// The accounts, their addresses, and with input.mailboxes the paths of all mailboxes.
function main(app, input) {
  const paths = (owner, accountName) => {
    if (!input.mailboxes) return [];
    const names = owner.mailboxes.name();
    return owner.mailboxes().map((box, at) => pathOf(box, names[at], accountName));
  };
  const [names, addresses] = [app.accounts.name(), app.accounts.emailAddresses()];
  const fullNames = optional(() => app.accounts.fullName()) || [];
  const accounts = app.accounts.id().map((id, at) => ({
    id,
    name: names[at],
    fullName: fullNames[at] || null,
    addresses: addresses[at] || [],
    mailboxes: paths(app.accounts[at], names[at]),
  }));
  return { accounts, local: paths(app, null), primary: optional(() => app.primaryEmail()) };
}

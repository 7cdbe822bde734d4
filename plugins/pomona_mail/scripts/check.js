function main(app, input) {
  return each(input.accounts, (account) => app.checkForNewMail({ for: ownerOf(app, account) }));
}

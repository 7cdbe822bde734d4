function main(app, input) {
  app.checkForNewMail({ for: ownerOf(app, input.account) });
}

function main(app, input) {
  return mailboxesAt(app, input.place).length > 0;
}

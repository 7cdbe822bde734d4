function main(app, input) {
  return draftOf(messageAt(app, input.target));
}

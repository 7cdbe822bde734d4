function main(app, input) {
  return describe(findPerson(app, input.id));
}

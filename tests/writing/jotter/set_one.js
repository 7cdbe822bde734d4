function main(app, input) {
  const jot = app.jots.byId(input.id);
  const old = jot.text();
  jot.text = input.text;
  return { old };
}

function main(app, input) {
  return each(input.ids, (id) => {
    const jot = app.jots.byId(id);
    if (!exists(() => jot.id())) refuse("No such jot.", "List them.");
    jot.text = input.text;
    return { length: jot.text().length };
  });
}

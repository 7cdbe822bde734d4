function main(app, input) {
  const note = app.Note({ body: input.html }); // Notes takes the title from the first line, and ignores `name`
  app.folders.byId(input.folder).notes.push(note);
  return readBack(() => stateOf(app.notes.byId(note.id())));
}

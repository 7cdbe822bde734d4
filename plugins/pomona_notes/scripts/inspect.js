function main(app, input) {
  const note = app.notes.byId(input.id);
  return input.folders.includes(folderOf(note)) ? stateOf(note, input.withHtml) : null;
}

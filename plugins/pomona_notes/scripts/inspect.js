function main(app, input) {
  const note = app.notes.byId(input.id);
  return exists(() => note.id()) && input.folders.includes(folderOf(note)) ? stateOf(note) : null;
}

function main(app, input) {
  const [note] = noteIn(app, input.id, input.folders);
  requireUnchanged(note, input.seen);
  note.body = input.html;
  return readBack(() => stateOf(note));
}

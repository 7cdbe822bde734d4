// Counted in the text, where each is one U+FFFC: `attachments` can list one twice, or none at all.
function objectsIn(note) {
  return note.plaintext().split("\ufffc").length - 1;
}

function main(app, input) {
  const [note] = noteIn(app, input.id, input.folders);
  requireUnlocked(note);
  const before = objectsIn(note);
  app.make({ new: "attachment", at: note, withData: Path(input.path) });
  return readBack(() => ({ verified: objectsIn(note) > before, state: stateOf(note, false) }));
}

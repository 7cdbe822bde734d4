function main(app, input) {
  const [note, from] = noteIn(app, input.id, input.from);
  if (from !== input.to) app.move(note, { to: app.folders.byId(input.to) });
  const state = readBack(() => stateOf(note, false));
  if (state.folder !== input.to) refuse("Notes did not move the note.", "Move it in Notes.");
  return { from: from, state: state };
}

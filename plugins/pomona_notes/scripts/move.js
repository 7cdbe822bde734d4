function main(app, input) {
  return each(input.moves, (move) => {
    const note = noteIn(app, move.id, move.from);
    const from = folderOf(note);
    if (from !== move.to) app.move(note, { to: app.folders.byId(move.to) });
    if (readBack(() => folderOf(note)) !== move.to) refuse("Notes did not move the note.", "Move it in Notes.");
    return { from: from };
  });
}

// noteIn refuses a note that is in Recently Deleted already: deleting it there would erase it for good.
function main(app, input) {
  return each(input.notes, (wanted) => {
    const note = noteIn(app, wanted.id, input.folders);
    if (wanted.seen) requireUnchanged(note, wanted.seen);
    const from = folderOf(note);
    app.delete(note);
    const trash = readBack(() => (exists(() => folderOf(note)) ? folderOf(note) : null));
    if (trash === from) refuse("Notes did not delete the note.", "Delete it in Notes.");
    return { from: from, trash: trash };
  });
}

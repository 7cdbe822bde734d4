// noteIn refuses a note that is in Recently Deleted already: deleting it there would erase it for good.
function main(app, input) {
  const [note, from] = noteIn(app, input.id, input.folders);
  if (input.seen) requireUnchanged(note, input.seen);
  app.delete(note);
  const trash = readBack(() => folderOf(note));
  if (trash === from) refuse("Notes did not delete the note.", "Delete it in Notes.");
  return { from: from, trash: trash };
}

// What the scripts that act on one note have in common.

// The note and its folder. `folders` are the ids of those that the caller may see: never Recently Deleted.
function noteIn(app, id, folders) {
  const note = app.notes.byId(id);
  const folder = folderOf(note);
  if (!folders.includes(folder)) {
    refuse("The note is gone, or has been moved or deleted since.", "Search again for a current ref.");
  }
  return [note, folder];
}

// Null if the note is gone. It takes two steps, since Notes fails on a chained specifier.
function folderOf(note) {
  let id = null;
  exists(() => (id = note.container().id()));
  return id;
}

// Notes hands out the text of a locked note while it is open there, so a locked note is never asked for it.
function stateOf(note, withHtml = true) {
  const locked = note.passwordProtected();
  return {
    id: note.id(),
    title: note.name(),
    folder: folderOf(note),
    modified: note.modificationDate().toISOString(),
    locked: locked,
    text: locked ? "" : note.plaintext(),
    html: locked || !withHtml ? "" : note.body().replace(/<img\b[^>]*>/gi, ""), // images come inline, megabytes each
  };
}

function requireUnlocked(note) {
  if (note.passwordProtected()) refuse("The note is locked.", "Change it in Notes.");
}

// Closes the gap between the script that looked at a note and the one that changes it.
function requireUnchanged(note, seen) {
  requireUnlocked(note);
  if (note.modificationDate().getTime() !== new Date(seen.modified).getTime() || note.plaintext() !== seen.text) {
    refuse("Nothing was done: the note is being edited right now.", "Read it again, then repeat the call.");
  }
}

// For what is read after a change. An error here must not pass for a failure of the change, which would be repeated.
function readBack(read) {
  try {
    return read();
  } catch (error) {
    throw { errorNumber: -1712, message: String(error.message) }; // which the host reports as an unknown outcome
  }
}

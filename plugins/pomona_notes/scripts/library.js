// All accounts, folders and notes. Notes are read a column at a time: one by one, they would take many minutes.

const LIST_CHANGED = -1719;

function main(app) {
  const preferred = optional(() => app.defaultAccount().id());
  const accounts = app.accounts.id().map((id) => {
    const account = app.accounts.byId(id);
    return {
      id: id,
      name: account.name(),
      preferred: id === preferred,
      defaultFolder: optional(() => account.defaultFolder().id()),
      folders: foldersOf(app, account),
    };
  });
  // Left like this, a note of a folder that the user has excluded could show in a smart folder.
  const filed = accounts.flatMap((account) => account.folders).flatMap((folder) => [...new Set(folder.notes)]);
  if (new Set(filed).size < filed.length) throw new Error("Notes did not say which of two folders a note is in.");
  return { accounts: accounts, notes: notesOf(app) };
}

function foldersOf(app, account) {
  const ids = new Set(account.folders.id());
  const folders = [];
  for (const id of ids) {
    const folder = app.folders.byId(id);
    if (!exists(() => folder.name())) continue; // a deleted folder is listed for a while
    const children = folder.folders.id();
    children.forEach((child) => ids.add(child));
    const notes = folder.notes.id();
    // A smart folder lists notes that are kept in others.
    const home = notes.length ? optional(() => app.notes.byId(notes[0]).container().id()) : null;
    if (home && home !== id) continue;
    folders.push({ id: id, name: folder.name(), shared: optional(() => folder.shared()), children, notes });
  }
  return folders;
}

function notesOf(app) {
  const ids = app.notes.id();
  const titles = app.notes.name();
  const created = app.notes.creationDate();
  const modified = app.notes.modificationDate();
  const shared = optional(() => app.notes.shared()) || [];
  const texts = app.notes.plaintext();
  const locked = app.notes.passwordProtected();
  // Columns of different lists would give one note's text, perhaps a locked one's, to another.
  if (String(app.notes.id()) !== String(ids)) throw { errorNumber: LIST_CHANGED, message: "The notes changed." };
  return ids.map((id, at) => ({
    id: id,
    title: titles[at],
    created: created[at],
    modified: modified[at],
    shared: Boolean(shared[at]),
    locked: locked[at] !== false,
    text: locked[at] === false ? texts[at] : null,
  }));
}

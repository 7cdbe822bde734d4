// All accounts, folders and notes. They are read a column at a time: one by one, they would take many minutes.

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
  dropSmartFolders(app, accounts);
  return { accounts: accounts, notes: notesOf(app) };
}

// A deleted folder is listed for a while, and may fail the columns. What they do not give is asked for by its id.
function foldersOf(app, account) {
  const ids = new Set(account.folders.id());
  const listed = optional(() => folderColumns(account.folders, [...ids])) || [];
  const folders = [];
  for (const id of ids) {
    const folder = listed.find((each) => each.id === id) || oneFolder(app.folders.byId(id), id);
    if (!folder) continue;
    folder.children.forEach((child) => ids.add(child));
    folders.push(folder);
  }
  return folders;
}

function folderColumns(all, ids) {
  const [names, shared, children, notes] = [all.name(), all.shared(), all.folders.id(), all.notes.id()];
  const aligned = [children, notes].every((lists) => lists.length === ids.length && lists.every(Array.isArray));
  if (!aligned || !names.every(Boolean) || String(all.id()) !== String(ids)) return null;
  return ids.map((id, at) => ({ id, name: names[at], shared: shared[at], children: children[at], notes: notes[at] }));
}

function oneFolder(folder, id) {
  let name;
  if (!exists(() => (name = folder.name()))) return null;
  return { id, name, shared: optional(() => folder.shared()), children: folder.folders.id(), notes: folder.notes.id() };
}

// A smart folder lists notes that are kept in others. Left in, it could show those of a folder that the user excluded.
function dropSmartFolders(app, accounts) {
  const listedIn = new Map();
  for (const folder of accounts.flatMap((account) => account.folders)) {
    for (const note of new Set(folder.notes)) listedIn.set(note, [...(listedIn.get(note) || []), folder]);
  }
  const smart = new Set();
  for (const [note, folders] of listedIn) {
    if (folders.filter((folder) => !smart.has(folder)).length < 2) continue;
    const home = optional(() => app.notes.byId(note).container().id());
    if (!home) throw new Error("Notes did not say which of two folders a note is in.");
    folders.filter((folder) => folder.id !== home).forEach((folder) => smart.add(folder));
  }
  accounts.forEach((account) => (account.folders = account.folders.filter((folder) => !smart.has(folder))));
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

// Finding accounts, mailboxes and messages. Nothing here uses `whose`, which can freeze Mail for minutes.

const GMAIL_ROOTS = ["[Gmail]", "[Google Mail]"];
const MAX_NESTING = 30;

// A null account is On My Mac, whose mailboxes belong to the application.
function ownerOf(app, account) {
  if (account === null) return app;
  const at = app.accounts.id().findIndex((id) => id.toUpperCase() === account.toUpperCase());
  if (at < 0) refuse("Mail does not have that account.", "Check that it is switched on in Mail's settings.");
  return app.accounts[at];
}

// A mailbox's name is only its last part. The chain of containers may end in one that is named after the account.
// Each container costs an event, so the walk goes on only while `promising(path)`.
function pathOf(box, name, accountName, promising = () => true) {
  const path = [];
  for (let outer = box.container; name && path.length < MAX_NESTING; outer = outer.container) {
    path.unshift(name.normalize("NFC"));
    name = promising(path) && optional(() => outer.name());
  }
  return path.length > 1 && path[0] === accountName ? path.slice(1) : path;
}

// Asking for a mailbox by name can fail though it exists, so all names are read and compared.
function mailboxesAt(app, place) {
  const owner = ownerOf(app, place.account);
  const accountName = place.account === null ? null : owner.name();
  const plain = (path) => {
    const outermost = GMAIL_ROOTS.includes(path[0]) || path[0] === accountName;
    return `/${path.slice(path.length > 1 && outermost ? 1 : 0).join("/")}`.toLowerCase();
  };
  const wanted = plain(place.path);
  const promising = (path) => wanted.endsWith(plain(path));
  const names = owner.mailboxes.name();
  return owner.mailboxes().filter((box, at) => plain(pathOf(box, names[at], accountName, promising)) === wanted);
}

function mailboxAt(app, place) {
  const found = mailboxesAt(app, place);
  if (found.length !== 1) {
    const problem = found.length ? "several mailboxes that it calls" : "no mailbox";
    refuse(`Mail has ${problem} ${place.path.join("/")}.`, "Look at the mailboxes in Mail.");
  }
  return found[0];
}

function bareId(header) {
  return (header || "").trim().replace(/^<|>$/g, "");
}

// Mail reuses ids, so a message is checked against what the caller read before anything is done to it.
function messageAt(app, target) {
  const message = mailboxAt(app, target.place).messages.byId(target.id);
  const same = target.messageId
    ? bareId(message.messageId()) === target.messageId
    : (message.subject() || "") === target.subject && seconds(message.dateReceived()) === target.received;
  if (!same) refuse("Mail now has another message under that id, so nothing was done.", "Search again for a current ref.");
  return message;
}

// For what follows a change. An error there must not hide that the change was made.
function afterwards(act) {
  try {
    return act();
  } catch (error) {
    return null;
  }
}

function seconds(date) {
  return date ? Math.floor(date.getTime() / 1000) : null;
}

// A range includes its end, and one past the last message is an error.
function newestOf(box, count) {
  const last = Math.min(box.messages.length, count) - 1;
  return last < 0 ? null : box.messages.slice(0, last);
}

function addressesOf(message) {
  return {
    to: message.toRecipients.address(),
    cc: message.ccRecipients.address(),
    bcc: message.bccRecipients.address(),
  };
}

// Works on one message, and on a range, for which each field is then a list.
function envelopeOf(messages) {
  return {
    id: messages.id(),
    messageId: messages.messageId(),
    subject: messages.subject(),
    sender: messages.sender(),
    received: messages.dateReceived(),
    read: messages.readStatus(),
    flagged: messages.flaggedStatus(),
  };
}

// All that shows whether a draft is what was asked for, and later whether it has been touched.
function draftOf(message) {
  return { ...envelopeOf(message), ...addressesOf(message), content: message.content(), source: message.source() };
}

// Saves a new message, a reply or a forward as a draft, and returns what Mail really saved. It sends nothing.
// One with many recipients or files takes several runs: each goes on with input.outgoing, and the last has input.save.
const NEWEST_DRAFTS = 10;
const WAITS_SECONDS = [0.4, 1.5, 2.5];
// Mail drops files that are added in quick succession.
const ATTACH_SECONDS = 0.5;

function main(app, input) {
  const known = input.known || draftIds(app);
  const outgoing = input.known ? app.outgoingMessages.byId(input.outgoing) : begin(app, input);
  if (input.sender) outgoing.sender = input.sender;
  for (const [role, value] of input.additions) {
    if (role === "to") outgoing.toRecipients.push(app.ToRecipient({ address: value }));
    if (role === "cc") outgoing.ccRecipients.push(app.CcRecipient({ address: value }));
    if (role === "bcc") outgoing.bccRecipients.push(app.BccRecipient({ address: value }));
    if (role === "file") {
      outgoing.content.attachments.push(app.Attachment({ fileName: Path(value) }));
      delay(ATTACH_SECONDS);
    }
  }
  const id = outgoing.id();
  if (!input.save) return { outgoing: id, known };
  const subject = outgoing.subject();
  outgoing.save();
  const draft = afterwards(() => readBack(app, known, subject));
  if (!input.keepOpen) afterwards(() => outgoing.close({ saving: "yes" }));
  return { outgoing: id, draft };
}

// With a window open, Mail ignores the text of a reply without a word.
function begin(app, input) {
  if (input.kind === "new") {
    const outgoing = app.OutgoingMessage({ subject: input.subject, content: input.text, visible: false });
    app.outgoingMessages.push(outgoing);
    return outgoing;
  }
  const original = messageAt(app, input.original);
  const outgoing =
    input.kind === "forward"
      ? app.forward(original, { openingWindow: false })
      : app.reply(original, { openingWindow: false, replyToAll: input.kind === "reply_all" });
  // Here JXA cannot assign a string to `content`.
  if (input.text) app.make({ new: "paragraph", withData: input.text, at: outgoing.content });
  return outgoing;
}

function draftIds(app) {
  const range = newestOf(app.draftsMailbox, NEWEST_DRAFTS);
  return range ? range.id() : [];
}

function readBack(app, known, subject) {
  for (const wait of WAITS_SECONDS) {
    delay(wait);
    for (const id of draftIds(app).filter((each) => !known.includes(each))) {
      // A draft can get another id at any moment; the next look then finds it.
      const draft = optional(() => {
        const message = app.draftsMailbox.messages.byId(id);
        if ((message.subject() || "") !== (subject || "")) return null;
        return { account: optional(() => message.mailbox.account.id()), ...draftOf(message) };
      });
      if (draft) return draft;
    }
  }
  return null;
}

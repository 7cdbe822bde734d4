// Saves a new message, a reply or a forward as a draft, and returns what Mail really saved. It sends nothing.
const NEWEST_DRAFTS = 10;
const LOOKS = 15;
const LOOK_SECONDS = 0.3;
// Mail drops files that are added in quick succession.
const ATTACH_SECONDS = 0.5;

function main(app, input) {
  const known = draftIds(app);
  const outgoing = begin(app, input);
  if (input.sender) outgoing.sender = input.sender;
  for (const address of input.to) outgoing.toRecipients.push(app.ToRecipient({ address }));
  for (const address of input.cc) outgoing.ccRecipients.push(app.CcRecipient({ address }));
  for (const address of input.bcc) outgoing.bccRecipients.push(app.BccRecipient({ address }));
  for (const file of input.files) {
    outgoing.content.attachments.push(app.Attachment({ fileName: Path(file) }));
    delay(ATTACH_SECONDS);
  }
  const id = outgoing.id();
  const subject = outgoing.subject();
  outgoing.save();
  const draft = readBack(app, known, subject);
  if (!input.keepOpen) optional(() => outgoing.close({ saving: "yes" }));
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
  for (let look = 0; look < LOOKS; look++) {
    for (const id of draftIds(app).filter((each) => !known.includes(each))) {
      // A draft can get another id at any moment; the next look then finds it.
      const draft = optional(() => {
        const message = app.draftsMailbox.messages.byId(id);
        if ((message.subject() || "") !== (subject || "")) return null;
        const account = optional(() => message.mailbox().account().id());
        const text = { content: message.content(), source: message.source() };
        return { account, ...envelopeOf(message), ...addressesOf(message), ...text };
      });
      if (draft) return draft;
    }
    delay(LOOK_SECONDS);
  }
  return null;
}

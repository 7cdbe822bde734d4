// Mail does not report a server's refusal, so look afterwards.
const WAITS_SECONDS = [0, 1, 2];

function main(app, input) {
  const boxes = ownerOf(app, input.place.account).mailboxes;
  const count = boxes.length;
  boxes.push(app.Mailbox({ name: input.place.path.join("/") }));
  for (const wait of WAITS_SECONDS) {
    delay(wait);
    if (boxes.length > count && mailboxesAt(app, input.place).length) return "created";
  }
  refuse("Mail did not create the mailbox.", "The server may not allow that name. Try it in Mail.");
}

// Mail reports neither a duplicate nor a server's refusal, so look before and after.
const LOOKS = 10;
const LOOK_SECONDS = 0.3;

function main(app, input) {
  if (mailboxesAt(app, input.place).length) return "exists";
  ownerOf(app, input.place.account).mailboxes.push(app.Mailbox({ name: input.place.path.join("/") }));
  for (let look = 0; look < LOOKS; look++) {
    if (mailboxesAt(app, input.place).length) return "created";
    delay(LOOK_SECONDS);
  }
  refuse("Mail did not create the mailbox.", "The server may not allow that name. Try it in Mail.");
}

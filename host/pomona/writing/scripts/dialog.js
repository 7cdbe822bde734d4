// Asks the user whether to send, a page at a time. It answers "send", "no" or "late". The dialog is osascript's own,
// so it needs no grant.

const USER_CANCELLED = -128;
const NO = "Don't send";

function main(app, input) {
  app.includeStandardAdditions = true;
  app.activate();
  const deadline = Date.now() + input.seconds * 1000;
  const last = input.pages.length - 1;
  let page = 0;
  while (Date.now() < deadline) {
    // Only the last page can send, and its Send is never where Next was: clicking through must not send.
    const back = page > 0 ? ["Back"] : [];
    const buttons = page < last ? [...back, "Next", NO] : ["Send", ...back, NO];
    let reply;
    try {
      reply = app.displayDialog(input.pages[page], {
        withTitle: last > 0 ? `Pomona: page ${page + 1} of ${last + 1}` : "Pomona",
        buttons: buttons,
        defaultButton: NO,
        givingUpAfter: Math.max(1, Math.ceil((deadline - Date.now()) / 1000)),
      });
    } catch (error) {
      if (error.errorNumber === USER_CANCELLED) return "no";
      throw error;
    }
    if (reply.gaveUp) break;
    if (reply.buttonReturned === "Send") return "send";
    if (reply.buttonReturned === "Next") page += 1;
    else if (reply.buttonReturned === "Back") page -= 1;
    else return "no";
  }
  return "late";
}

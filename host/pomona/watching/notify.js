// Shows one notification. It is osascript's own, so it needs no Automation grant.

function main(app, input) {
  app.includeStandardAdditions = true;
  app.displayNotification(input.text, { withTitle: "Pomona", subtitle: input.subtitle });
  return true;
}

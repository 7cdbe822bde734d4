function main(app, input) {
  app.send("hello", { to: input.to });
  return { status: "sent" };
}

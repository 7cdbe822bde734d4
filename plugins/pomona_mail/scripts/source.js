// A message's raw source, which Mail fetches from the server if need be.
function main(app, input) {
  return messageAt(app, input.target).source();
}

function main(app, target) {
  return stateOf(locate(app, target).event);
}

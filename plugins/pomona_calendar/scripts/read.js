// The state of each of input.targets.
function main(app, input) {
  return each(input.targets, (target) => stateOf(locate(app, target).event));
}

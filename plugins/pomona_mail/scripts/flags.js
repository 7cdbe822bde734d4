// Sets input.values, if the message's flags are still those in input.expected.
const FLAGS = ["readStatus", "flaggedStatus", "flagIndex", "junkMailStatus"];

function main(app, input) {
  const message = messageAt(app, input.target);
  const current = () => Object.fromEntries(FLAGS.map((name) => [name, message[name]()]));
  const before = current();
  if (Object.entries(input.expected).some(([name, value]) => before[name] !== value)) {
    refuse("The message's flags have changed since, so they were left alone.", "Set them explicitly instead.");
  }
  const set = (name) => (message[name] = input.values[name]);
  const [first, ...others] = FLAGS.filter((name) => name in input.values);
  set(first);
  afterwards(() => others.forEach(set));
  // Marking it as junk can move it at once, and it then has another id.
  return { before, after: afterwards(current) };
}

// Sets each item's `values`. With `expected`, only if the message's flags are still those.
function main(app, input) {
  return each(input.items, (item) => {
    const message = messageAt(app, item.target);
    const current = () => Object.fromEntries(item.watched.map((name) => [name, message[name]()]));
    const before = current();
    if (item.expected && item.watched.some((name) => before[name] !== item.expected[name])) {
      refuse("The message's flags have changed since, so they were left alone.", "Set them explicitly instead.");
    }
    for (const [name, value] of Object.entries(item.values)) message[name] = value;
    // Marking it as junk can move it at once, and it then has another id.
    return { before, after: optional(current) };
  });
}

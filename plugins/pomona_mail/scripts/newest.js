// A mailbox's size and the envelopes of its newest messages, as one event for each field.
function main(app, input) {
  const box = mailboxAt(app, input.place);
  const range = newestOf(box, input.count);
  const total = box.messages.length;
  if (!range) return { total, messages: [] };
  const fields = { ...envelopeOf(range), ...(input.recipients ? addressesOf(range) : {}) };
  if (range.id().join() !== fields.id.join()) refuse("Mail's list changed while it was being read.", "Try again.");
  const at = (index) => Object.fromEntries(Object.entries(fields).map(([name, values]) => [name, values[index]]));
  return { total, messages: fields.id.map((_, index) => at(index)) };
}

// Assigns input.fields to input.target if it is still as input.expected, and reads it back.
function main(app, input) {
  const { event } = locate(app, input.target);
  requireUnchanged(event, input.expected);
  try {
    assign(event, input.fields);
  } catch (error) {
    // If some of it was saved, the caller must hear what, and be able to undo it.
    if (APP_WIDE_ERRORS.includes(error.errorNumber) || same(stateOf(event), input.expected)) throw error;
  }
  return stateOf(event);
}

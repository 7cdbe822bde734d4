// Put before every plugin's script. It reads the request from standard input, calls the script's main(app, input),
// and answers with one line of JSON: {value}, {refused} or {failed}. So an exit status other than 0 is never the app's.

const NOT_RUNNING = -600;
const NO_SUCH_OBJECT = -1728;
// These say nothing about one object: the app is out of reach, or may still be working on the event.
const APP_WIDE_ERRORS = [-1743, -1744, -600, -609, -1712];

// Stops the script with an error for the caller.
function refuse(message, hint) {
  throw { refusal: { error: message, hint: hint } };
}

// A property that some objects lack. A bare try would also hide a denial or a timeout.
function optional(read) {
  try {
    return read();
  } catch (error) {
    if (error.refusal || APP_WIDE_ERRORS.includes(error.errorNumber)) throw error;
    return null;
  }
}

// Specifiers are lazy: only reading something shows whether the object is there.
function exists(read) {
  try {
    read();
    return true;
  } catch (error) {
    if (error.errorNumber === NO_SUCH_OBJECT) return false;
    throw error;
  }
}

// Whether `each` tells standard error of every outcome as it comes, so that a timeout loses only the item at hand.
let reportsItems = false;

// Runs act(item) for each item, and gives {value}, {refused} or {failed} for each, so that one failure loses no other
// item's outcome. Once the app is out of reach, the rest are {skipped}.
function each(items, act) {
  let unreachable = false;
  return items.map((item) => {
    if (unreachable) return { skipped: true };
    const outcome = outcomeOf(() => act(item));
    if (reportsItems) console.log("pomona-item " + asciiJSON({ of: items.length, outcome: outcome }));
    unreachable = Boolean(outcome.failed) && APP_WIDE_ERRORS.includes(outcome.failed.number);
    return outcome;
  });
}

function outcomeOf(act) {
  try {
    const value = act();
    return { value: value === undefined ? null : value };
  } catch (error) {
    if (error.refusal) return { refused: error.refusal };
    return { failed: { number: error.errorNumber, message: String(error.message) } };
  }
}

// A script's own `launch` fails with -600 on a closed app.
function openInBackground(app, bundleId, seconds) {
  const POLL_SECONDS = 0.1;
  $.NSTask.launchedTaskWithLaunchPathArguments("/usr/bin/open", ["-g", "-j", "-b", bundleId]);
  for (let waited = 0; !app.running(); waited += POLL_SECONDS) {
    if (waited > seconds) {
      refuse(`The app did not open within ${seconds} s, so it was asked nothing.`, "Open it yourself, and try again.");
    }
    delay(POLL_SECONDS);
  }
}

function run() {
  // Not an argument: those show in `ps`, and may total only about 1 MB.
  ObjC.import("Foundation");
  const data = $.NSFileHandle.fileHandleWithStandardInput.readDataToEndOfFile;
  const request = JSON.parse(ObjC.unwrap($.NSString.alloc.initWithDataEncoding(data, $.NSUTF8StringEncoding)));
  reportsItems = Boolean(request.byItem);
  const outcome = outcomeOf(() => {
    const app = request.bundleId ? Application(request.bundleId) : Application.currentApplication();
    // Any event launches the app, but asking whether it runs does not.
    if (request.ifClosed !== "proceed" && !app.running()) {
      if (request.ifClosed === "fail") throw { errorNumber: NOT_RUNNING, message: "Application isn't running." };
      openInBackground(app, request.bundleId, request.openSeconds);
    }
    return main(app, request.input);
  });
  return asciiJSON(outcome);
}

function asciiJSON(value) {
  return JSON.stringify(value).replace(
    /[\u0080-\uffff]/g,
    (unit) => "\\u" + unit.charCodeAt(0).toString(16).padStart(4, "0"),
  );
}

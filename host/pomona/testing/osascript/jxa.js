// As much of JXA as scripts may use. A specifier is a lazy path, and only a call, an assignment, `push` or `length`
// sends an event. Which terms exist is for the model in Python to say.

const PATH = Symbol("path");

function encode(value) {
  if (value === undefined || value === null) return null;
  if (value[PATH]) return { $specifier: value[PATH] };
  if (value instanceof Date) return { $date: value.getTime() };
  if (Array.isArray(value)) return value.map(encode);
  if (typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, encode(inner)]));
}

function decode(app, value) {
  if (value === null || typeof value !== "object") return value;
  if (Array.isArray(value)) return value.map((inner) => decode(app, inner));
  if ("$date" in value) return new Date(value.$date);
  if ("$path" in value) return Path(value.$path);
  if ("$handle" in value) return specifier(app, [["handle", value.$handle]]);
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, decode(app, inner)]));
}

function send(app, operation, path, ...values) {
  const event = JSON.stringify({ app, operation, path, values: encode(values) });
  const answer = JSON.parse(sendEvent(event));
  if ("value" in answer) return decode(app, answer.value);
  throw Object.assign(new Error(answer.message), { errorNumber: answer.number });
}

function specifier(app, path) {
  const step = (...next) => specifier(app, [...path, next]);
  return new Proxy(function () {}, {
    get(_, name) {
      if (name === PATH) return path;
      if (typeof name === "symbol" || name === "toJSON") return undefined;
      if (name === "length") return send(app, "count", path);
      if (name === "push") return (element) => send(app, "push", path, element);
      if (name === "slice") return (first, last) => step("slice", first, last);
      if (name === "byId" || name === "byName" || name === "at") return (key) => step(name, key);
      return /^\d+$/.test(name) ? step("at", Number(name)) : step("term", name);
    },
    set(_, name, value) {
      send(app, "set", [...path, ["term", name]], value);
      return true;
    },
    apply: (_, __, values) => send(app, "call", path, ...values),
  });
}

function Application(bundleId) {
  return specifier(bundleId, []);
}

Application.currentApplication = () => ({
  activate() {},
  displayDialog(text, options) {
    if (!this.includeStandardAdditions) throw Object.assign(new Error("Message not understood."), { errorNumber: -1708 });
    return send("", "dialog", [], text, options);
  },
  displayNotification(text, options) {
    if (!this.includeStandardAdditions) throw Object.assign(new Error("Message not understood."), { errorNumber: -1708 });
    send("", "notification", [], text, options);
  },
});

function Path(text) {
  return Object.defineProperty({ $path: String(text) }, "toString", { value: () => String(text) });
}

function delay() {}

const console = { log: (line) => standardError(String(line)) };

const ObjC = { import() {}, bindFunction() {}, unwrap: (value) => value };

const $ = {
  NSUTF8StringEncoding: 4,
  NSFileHandle: { fileHandleWithStandardInput: { readDataToEndOfFile: standardInput } },
  NSString: { alloc: { initWithDataEncoding: (data) => data } },
  NSTask: {
    launchedTaskWithLaunchPathArguments: (program, words) => send(words[words.length - 1], "task", [], program, ...words),
  },
  NSAppleEventDescriptor: { descriptorWithBundleIdentifier: (bundleId) => ({ aeDesc: bundleId }) },
  AEDeterminePermissionToAutomateTarget: (bundleId, _, __, ask) => send(bundleId, "permission", [], ask),
};

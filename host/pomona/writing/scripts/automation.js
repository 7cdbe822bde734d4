// Asks macOS whether events to the app are allowed. It sends none, and shows no prompt.

function main(app, input) {
  const ANY_EVENT = 0x2a2a2a2a;
  ObjC.import("CoreServices");
  // The automatic binding rejects the descriptor's pointer.
  ObjC.bindFunction("AEDeterminePermissionToAutomateTarget", [
    "int",
    ["void *", "unsigned int", "unsigned int", "bool"],
  ]);
  const target = $.NSAppleEventDescriptor.descriptorWithBundleIdentifier(input.bundleId);
  return $.AEDeterminePermissionToAutomateTarget(target.aeDesc, ANY_EVENT, ANY_EVENT, false);
}

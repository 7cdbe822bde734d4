"""The tools that work across apps. It has no store of its own, and knows the apps only through `pomona.api`."""

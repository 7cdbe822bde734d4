"""The local web app: a guarded HTTP face on the same tools that agents call, and the pages in `static`."""

"""The text and pictures of files, for every app.

`formats` knows which kinds there are, `readers` has the built-in ones, and `extractor` keeps them at arm's length: all
that opens a file runs in its child process, from `guarded`.
"""

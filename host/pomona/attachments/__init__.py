"""The text of attachments, for every app. `formats` knows the files, and `extractor` keeps them at arm's length."""

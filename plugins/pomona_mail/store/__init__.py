"""Mail on disk: the Envelope Index in `envelope`, and the messages' files in `files` and `content`."""

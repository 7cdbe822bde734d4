"""Apple Messages for Pomona.

`store` reads rows and `chats` merges them into conversations; `decoders` open the blobs, and `content` puts one message
together from those. `source` serves the index, `tools` the client, and `writes` sends. See docs/messages.md.
"""

"""The read tools."""

from pomona_mail.tools import listing, reading, voice

READ_TOOLS = (*listing.TOOLS, *reading.TOOLS, *voice.TOOLS)

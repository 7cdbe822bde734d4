"""Apple Calendar for Pomona.

`store` reads rows, `rules` turns a repeat rule into days, and `schedule` puts the two together into what happens when.
`source` serves the index; `tools`, `availability` and `writes` serve the client. See docs/calendar.md.
"""

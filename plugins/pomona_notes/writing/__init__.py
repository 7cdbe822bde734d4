"""The write tools. `markdown` and `html` make a body, `live` asks the app about a note, `losses` guards an update."""

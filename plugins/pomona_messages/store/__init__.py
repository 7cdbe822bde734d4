"""chat.db. `database` reads rows, `finding` chooses them, and `content` puts a message together from them."""

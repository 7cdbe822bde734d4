"""The cards of every account (`cards`), and the people that they make (`book`)."""

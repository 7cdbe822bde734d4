"""Finding what the user would not think to search for: related items, bridges, entities, topics and a feed."""

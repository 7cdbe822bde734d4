"""Everything about one topic, person or day, gathered from all apps."""

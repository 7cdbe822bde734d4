"""Open loops: what the user still owes people, and they the user. Found by rule, so each is only a candidate."""

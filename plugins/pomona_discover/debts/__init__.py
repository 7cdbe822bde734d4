"""What the user still owes people, and they the user, for every family that shows it. `finding` is the way in.

Loops are found by rule, so each is only a candidate. `cues` and `replies` read one message, and `ledger` follows
what was asked or promised through the messages after it.
"""

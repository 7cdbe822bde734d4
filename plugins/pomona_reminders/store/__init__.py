"""The stores. `folder` finds them, `tables` and `extras` read one, and `layout` knows where it keeps what."""

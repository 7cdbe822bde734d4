"""For a source whose items are files: what is in some folders, without what no agent should see."""

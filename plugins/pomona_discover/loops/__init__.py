"""The tools that list open loops, and that dismiss one."""

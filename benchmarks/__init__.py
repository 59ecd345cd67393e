"""Side-by-side measurements against stock deepagents."""

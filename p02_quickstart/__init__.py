"""Chapter 2: a first Deep Agent."""

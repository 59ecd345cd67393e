"""Chapter 3: tools that hold up in production."""

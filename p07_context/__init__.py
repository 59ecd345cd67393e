"""Chapter 7: long conversations."""

"""Chapter 9: human approval that cannot be bypassed."""

"""Chapter 10: observability and cost."""

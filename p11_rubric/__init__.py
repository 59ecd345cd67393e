"""Chapter 11: a grader model, bounded revision and bias controls."""

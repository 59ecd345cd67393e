"""Chapter 6: a validated Pydantic result on any endpoint."""

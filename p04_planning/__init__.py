"""Chapter 4: planning, guards and checkpoints."""

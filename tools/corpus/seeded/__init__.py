"""Random files from real writers, on which every answer is held against the real thing."""

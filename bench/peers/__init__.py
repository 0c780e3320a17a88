"""The harness that times other readers."""

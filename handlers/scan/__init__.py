"""Reads a workspace: what has changed, what is covered, and its content. Nothing here writes to it."""

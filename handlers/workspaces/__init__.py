"""Joins each folder to its store: the lock, the snapshots taken under it, and the store's upkeep."""

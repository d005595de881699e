"""Recall: a checkpoint for every message, and the way back to it.

`turns` shows the way of a checkpoint, `plan` that of a plan, and `apply` that of a recall.
docs/architecture.md follows each of them file by file.
"""

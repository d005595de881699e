"""Recall: a checkpoint for every message, and the way back to it.

`work` follows the host's events, and `checkpoints` takes and lists checkpoints. `planner` turns the person's
`intent` into a plan, by the pure functions of `plan`, with `timeline` and `attribution` to tell when a path
changed and `texts` for hunks and merges. `operations` applies a plan through `files`, whose `writer` is the
only code that changes a workspace, and `recovery` finishes or reverts what a crash interrupted. `lookup`,
`spans` and `patches` serve the command line.
"""

"""The session trash. Deleting only hides a session; purging is the one step that removes it.

`feature` has the operations. `moves` deletes and restores, `purge` removes, `ghosts` finds leftovers, and
`retention` purges what has expired.
"""

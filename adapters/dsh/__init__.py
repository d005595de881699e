"""The adapters for a running DSH. Each has a Python half, which decides, and a JavaScript half in the host.

`live.py` is the `Host` that all versions share, and `v0_1` and `v0_2` hold what differs. In JavaScript,
`hooks.js` forwards events, and the other modules offer the named calls that `index.js` collects.
"""

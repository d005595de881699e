"""Reads DSH's session logs, of every generation, compressed or plain. Never writes one.

`lines` turns a file into lines, from its start or from its end; `reader` gives them their meaning.
Everything here blocks, so call it in a worker thread.
"""

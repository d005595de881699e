"""`dsh-takeback demo`.

`project` is the sample, `agent` the scripted model that edits it, `sessions` the conversations that are there
from the start, and `run` the host.
"""

"""`dsh-takeback demo`, which starts in `run`.

`project` is the sample, `agent` edits it in the place of a model, and `sessions` are the conversations that
are there from the start. `launcher` runs DSH, `client` calls it, and `model` answers it.
"""

"""`dsh-takeback demo`: `project` is the sample, `agent` the scripted model that works on it, `run` the host."""

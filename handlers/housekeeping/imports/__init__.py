"""Takes over what dsh-recall-plugin and dsh-session-recycle have left. Their folders are only read.

`sources` finds them and runs both imports. `recall_plugin` and `session_recycle` know their formats, and
`copying` turns a commit of another repository into a snapshot, with what `omissions` finds missing from it.
`exclude_list` offers the patterns of dsh-recall-plugin.
"""

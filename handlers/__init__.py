"""What the product does, written once for the browser, the slash commands and the command line.

`core`, `store`, `scan` and `workspaces` are shared. Every other folder is a feature, which imports those but
never another feature, and never tests a DSH version.
"""

"""What the product does, written once for the browser, the slash commands and the command line.

`core` and `snapshots` are shared. Every other folder is a feature, which imports those two but never
another feature, and never tests a DSH version.
"""

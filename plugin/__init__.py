"""The running program: the sidecar with its bus, link and API, the command line, and their wiring.

`shim/` is the JavaScript that DSH loads, and `client/` is what the browser draws.
Imports run one way: `plugin` -> `handlers` -> `adapters`.
"""

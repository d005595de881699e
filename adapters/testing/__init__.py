"""The real DSH, offline, for the demo, the tests and the benchmarks. Only the model is scripted.

`steps` is what a script is made of, `model` plays scripts in the formats of `wire`, `runtimes` fetches the
hosts, `launcher` runs one, and `client` talks to it.
"""

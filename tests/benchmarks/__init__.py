"""Benchmarks, run by `scripts/bench`. Each file in `suites/` is one suite, with `async def run(bench)`.

`harness` is what a suite is given, `figures` what it records, `report` and `chart` show that, `trees` makes
workspaces, `engines` has the plugin and its rivals behind one interface, and `processes` watches the sidecar.
"""

"""The snapshot engine: it reads workspaces and writes their stores, and never changes a workspace.

`workspaces` hands out one `Workspace` for each folder. A snapshot finds the folders that may have changed
(`watch`, `scan`), lists those (`survey`, with `ignore` and `projects`), reads what is new (`capture`) and
sends it to one `git fast-import` (`store`). `tree` is the stat cache, `manifest` is what git cannot hold,
and `compare` gives the differences between two snapshots. Only `git` starts a process.
"""

"""A workspace's store: a bare git repository of snapshots. Nothing here looks at a workspace."""

"""All knowledge of DSH: its events, the `Host` protocol, its logs, and one adapter for each version range."""

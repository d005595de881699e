"""Changes a workspace's files: `files` journals each operation, and `writer` alone touches them."""

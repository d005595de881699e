"""Looks for what should have left the disk."""


def files_holding(home, content):
    """A note that the model has yet to be given belongs to its conversation, and does not count."""
    files = (path for path in home.rglob("*") if path.is_file() and path.parent.name != "notes")
    return [path.name for path in files if content in path.read_bytes()]

"""The durable write, which lives among the adapters because they need it too."""

from dsh_takeback.adapters.durable import sync_folder, write_durably

__all__ = ["sync_folder", "write_durably"]

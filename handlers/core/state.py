"""The state folder, and the version of what is in it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from dsh_takeback.adapters.durable import write_durably
from dsh_takeback.handlers.core.errors import Unavailable

FORMAT = 2


def refuse_newer(found: int, path: Path) -> None:
    if found > FORMAT:
        raise Unavailable(
            "{path} has format {found}, which is newer than this dsh-takeback reads ({known}). "
            "Upgrade dsh-takeback; nothing was changed.",
            path=path,
            found=found,
            known=FORMAT,
        )


@dataclass(frozen=True)
class StateFolder:
    home: Path
    """The DSH home."""

    @classmethod
    def open(cls, home: Path) -> "StateFolder":
        state = cls(home.resolve())
        state.prepare()
        return state

    def prepare(self) -> None:
        """The marker is raised before the catalog, so an older release never meets a half-upgraded home."""
        if self.format() != FORMAT:
            self.root.mkdir(parents=True, exist_ok=True)
            self.root.chmod(0o700)
            write_durably(self.root / "format", b"%d\n" % FORMAT)

    def format(self) -> int | None:
        """None for a folder that has not been used yet. Raises for one that this release cannot use."""
        marker = self.root / "format"
        try:
            found = int(marker.read_bytes())
        except FileNotFoundError:
            return None
        except ValueError:
            raise Unavailable("{path} should hold the store's format number.", path=marker) from None
        refuse_newer(found, self.root)
        return found

    @cached_property
    def root(self) -> Path:
        return self.home / "dsh-takeback"

    @cached_property
    def catalog(self) -> Path:
        return self.root / "catalog.sqlite"

    @cached_property
    def settings(self) -> Path:
        return self.root / "settings.json"

    @cached_property
    def excludes(self) -> Path:
        return self.root / "exclude.txt"

    @cached_property
    def log(self) -> Path:
        return self.root / "takeback.log"

    @cached_property
    def locks(self) -> Path:
        return self.root / "locks"

    @cached_property
    def leases(self) -> Path:
        return self.root / "leases"

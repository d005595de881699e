"""What may have changed, as the hint and the scan report it to the survey."""

from dataclasses import dataclass, field


@dataclass
class Suspects:
    folders: set[bytes] = field(default_factory=set)
    """To be listed again."""
    subtrees: set[bytes] = field(default_factory=set)
    """To be listed again with all below them."""
    files: set[bytes] = field(default_factory=set)
    """To be read again whatever their stamps say."""
    settling: set[bytes] = field(default_factory=set)
    """Folders all of whose unsettled files are among those."""

    def absorb(self, other: "Suspects") -> None:
        self.folders |= other.folders
        self.subtrees |= other.subtrees
        self.files |= other.files
        self.settling |= other.settling

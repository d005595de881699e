"""The adapters by name. versions.js picks the name, so that an unsupported host never starts Python."""

from dsh_takeback.adapters.dsh.live import LiveHost
from dsh_takeback.adapters.dsh.v0_1 import Dsh01
from dsh_takeback.adapters.dsh.v0_2 import Dsh02

ADAPTERS: dict[str, type[LiveHost]] = {Dsh01.name: Dsh01, Dsh02.name: Dsh02}

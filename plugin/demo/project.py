"""The sample project: the till of a small tea shop, in a git repository."""

import os
import subprocess
from pathlib import Path

from dsh_takeback.handlers.core.errors import Unavailable
from dsh_takeback.handlers.store.git import locate_git

SHOP = '''\
"""The till of the Little Kettle."""
TAX = 0.07

MENU = {
    "sencha": 3.20,
    "oolong": 3.80,
    "rooibos": 2.90,
}


def total(order):
    net = sum(MENU[tea] for tea in order)
    return round(net * (1 + TAX), 2)


def receipt(order):
    lines = [f"{tea:<12}{MENU[tea]:>6.2f}" for tea in order]
    lines.append(f"{'total':<12}{total(order):>6.2f}")
    return "\\n".join(lines)


if __name__ == "__main__":
    print(receipt(["sencha", "oolong"]))
    print()
    print("Thank you, come agian!")
'''

FILES = {
    "shop.py": SHOP,
    "README.md": "# Little Kettle\n\nRun `python shop.py` for a sample receipt.\n",
    "old-prices.txt": "sencha 2.80\noolong 3.40\n",
    ".gitignore": ".env\n__pycache__/\n",
    ".env": "CURRENCY=EUR\n",
}
_GIT_CONFIG = {"user.name": "Little Kettle", "user.email": "shop@example.invalid", "commit.gpgSign": "false"}


def create(folder: Path) -> None:
    folder.mkdir()
    for name, text in FILES.items():
        (folder / name).write_bytes(text.encode())
    _git(folder, "-c", "init.defaultBranch=main", "init")
    for name, value in _GIT_CONFIG.items():
        _git(folder, "config", name, value)
    _git(folder, "add", ".")
    _git(folder, "commit", "-m", "Open the shop")


def _git(folder: Path, *arguments: str) -> None:
    """Without the person's own configuration, which might sign the commit or run hooks."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    done = subprocess.run([locate_git(), *arguments], cwd=folder, env=environment, capture_output=True)
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise Unavailable("git failed: {cause}", cause=cause)


def fix_typo_by_hand(folder: Path) -> None:
    shop = folder / "shop.py"
    shop.write_bytes(shop.read_bytes().replace(b"agian", b"again"))

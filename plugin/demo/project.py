"""The sample project: the till of a small tea shop."""

from pathlib import Path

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


def create(folder: Path) -> None:
    folder.mkdir()
    for name, text in FILES.items():
        (folder / name).write_bytes(text.encode())


def fix_typo_by_hand(folder: Path) -> None:
    shop = folder / "shop.py"
    shop.write_bytes(shop.read_bytes().replace(b"agian", b"again"))

"""What the doctor tells the person to do."""

from dsh_takeback.adapters.notice import notice

REINSTALL = notice("advice", "Run `dsh-takeback install`, and restart DSH.")
INSTALL_GIT = notice("advice", "Install git 2.36 or later, on the PATH that DSH starts with.")
START_HOST = notice(
    "advice", "Start DSH. If no Checkpoints page appears in its settings, read what it prints."
)
CHANGE_HOST = notice("advice", "Upgrade dsh-takeback, or use a version of DSH that it supports in full.")
MEND_FILE = notice("advice", "Correct the file in an editor, or move it away. It is never overwritten.")
TURN_ON = notice("advice", "Turn snapshotEnabled on in the settings.")
PERMIT = notice("advice", "Give the user that runs DSH the right to write there.")
MEND_CATALOG = notice(
    "advice",
    "A newer format needs a newer dsh-takeback. A damaged catalog is rebuilt from git "
    "once catalog.sqlite has been moved away.",
)
CONNECT_DISK = notice(
    "advice",
    "Connect its disk. If it is gone for good, make that folder anew and run `dsh-takeback gc`.",
)
GIVE_UP_STORE = notice(
    "advice",
    "Restore what you still need from it. Then delete the workspace's checkpoints in the storage manager.",
)
DELETE_DAMAGED = notice("advice", "If you need nothing from it, delete it in the storage manager.")
FREE_SPACE = notice(
    "advice", "Run `dsh-takeback gc`, delete checkpoints in the storage manager, or change storeRoot."
)
REPORT_IT = notice("advice", "If the text does not say what to do and it happens again, report it with this.")

FOR_FAILURE = {
    "no-git": INSTALL_GIT,
    "store-limit": FREE_SPACE,
    "store-damaged": DELETE_DAMAGED,
    "catalog-damaged": DELETE_DAMAGED,
    "timeout": notice("advice", "Exclude large folders that you do not need back, or raise gateTimeoutMs."),
    "interrupted": notice("advice", "This is expected if DSH was stopped or killed just after a message."),
}
"""By the failure's code."""

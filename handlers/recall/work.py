"""What is known of a session's work while it goes on: its turn, its latest snapshot and its tools."""

import time
from collections.abc import Collection
from dataclasses import dataclass, field

import anyio

from dsh_takeback.adapters.notice import Notice
from dsh_takeback.handlers.core.catalog.records import Checkpoint
from dsh_takeback.handlers.core.processes import Lease, ToolRun
from dsh_takeback.handlers.scan.churn import Churn
from dsh_takeback.handlers.scan.supplement import Moment
from dsh_takeback.handlers.store.manifest import Snapshot
from dsh_takeback.handlers.store.paths import absolute
from dsh_takeback.handlers.workspaces.workspace import Workspace


@dataclass(eq=False)
class Start:
    """The snapshot before a step. Later steps share it until a tool writes."""

    checkpoints: list[Checkpoint] = field(default_factory=list)
    """Of the messages that left the inbox for this step."""
    step_ids: list[str] = field(default_factory=list)
    """Of the steps that are to be recorded once it has settled."""
    awaited: anyio.Event = field(default_factory=anyio.Event)
    settled: anyio.Event = field(default_factory=anyio.Event)
    moment: Moment = field(default_factory=lambda: Moment(time.time_ns()))
    snapshot: Snapshot | None = None
    mark: int | None = None
    failure: Notice | None = None


@dataclass
class Turn:
    """Lasts until the session's agents are all idle, so it may hold several messages."""

    worker: str = ""
    message: Start | None = None
    latest: Start | None = None
    has_written: bool = False
    """Since `latest`."""
    has_worked: bool = False
    """It had a message or a tool that can write, and did not only take note that a job has ended."""
    named: set[bytes] = field(default_factory=set)
    """Paths that are stored only because a tool named them."""
    too_large: set[bytes] = field(default_factory=set)
    """Folders that the agent moved to, and that cannot be covered."""
    workers: dict[str, str] = field(default_factory=dict)
    """By step. A subagent may still be working for an earlier message."""
    churn: Churn = field(default_factory=Churn)


@dataclass
class Work:
    workspace: Workspace
    lease: Lease
    turn: Turn = field(default_factory=Turn)
    running: dict[str, ToolRun] = field(default_factory=dict)
    """The tools at the gate or past it, by call."""
    has_jobs: bool = False

    def note_jobs(self) -> None:
        """To DSH 0.2 every shell command is a job, so only one that outlasts its tool counts."""
        if self.has_jobs and all(tool.location for tool in self.running.values()):
            self.lease.had_jobs = True

    def end_turn(self) -> Turn:
        for tool in self.running.values():
            tool.ended_ns = time.time_ns()
        self.running.clear()
        self.note_jobs()
        ended, self.turn = self.turn, Turn()
        return ended

    def forget_tools_before(self, began_ns: int, deferred: Collection[bytes]) -> None:
        """After a mark. For a file that it has put off storing, they stay as if they had named it."""
        staying: dict[object, ToolRun] = {}
        for tool in self.lease.tools:
            if not 0 < tool.ended_ns <= began_ns:
                staying[tool] = tool
                continue
            for location in (absolute(self.lease.root, path) for path in deferred):
                if tool.location in (None, location):
                    staying[tool.step_id, location] = ToolRun(
                        tool.worker, tool.step_id, location, tool.ended_ns
                    )
        self.lease.tools = list(staying.values())

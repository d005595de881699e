"""Seeded sequences of turns, edits by hand, recalls, edits, paging and undos on a real host.

The oracle knows nothing of the product. It keeps what the agent's files are in each version and at each point
of a conversation. What was done by hand must stay throughout.
"""

import os
import random

import pytest

from tests.e2e.chat import texts_in
from tests.support.steps import bash

SEEDS = range(int(os.environ.get("VERSIONS_SEEDS", "2")))
MOVES = 30
GAP = "".join(f"line {number}\n" for number in range(9))


class Day:
    def __init__(self, dsh, session, folder, seed):
        self.dsh, self.session, self.folder, self.random = dsh, session, folder, random.Random(seed)
        self.names = (f"s{seed}n{number}" for number in range(10_000))
        self.by_agent, self.by_hand = {"shared": "first"}, {"shared": "last"}
        self.versions = {}
        """The agent's files at the end of each session's last work."""
        self.before = {}
        """The agent's files before each message and step."""
        self.to_undo = None
        (folder / "shared").write_text(self.expected()["shared"])

    def expected(self):
        shared = f"{self.by_agent['shared']}\n{GAP}{self.by_hand['shared']}\n"
        return self.by_agent | self.by_hand | {"shared": shared}

    async def call(self, operation, **request):
        return await self.dsh.api(operation, sessionId=self.session.id, **request)

    async def go(self, **target):
        plan = await self.call("recall/preview", keepOthers="auto", **target)
        applied = await self.dsh.api("recall/apply", planId=plan["planId"])
        self.session = self.dsh.session(applied["sessionId"])
        return applied["operationId"]

    def script(self):
        """A message, its commands, and the agent's files before each and after the last."""
        commands, states = [], [self.by_agent]
        for _ in range(self.random.randint(1, 3)):
            state, name, text = (
                dict(states[-1]),
                self.random.choice(["a", "b", "c", "shared"]),
                next(self.names),
            )
            if name == "shared":
                commands.append(bash(f"sed -i '1s/.*/{text}/' shared"))
                state[name] = text
            elif name in state and self.random.random() < 0.3:
                commands.append(bash(f"rm {name}"))
                del state[name]
            else:
                commands.append(bash(f"printf {text} > {name}"))
                state[name] = text
            states.append(state)
        return next(self.names), commands, states

    async def note_turn(self, states):
        message = (await self.session.message_ids())[-1]
        steps = (await self.call("steps/list", messageId=message))["items"]
        self.before |= {message: states[0]} | dict(
            zip([step["id"] for step in steps], states[:-1], strict=True)
        )
        self.by_agent = self.versions[self.session.id] = states[-1]

    async def turn(self):
        text, commands, states = self.script()
        await self.session.send(text, *commands)
        await self.note_turn(states)

    async def edit_by_hand(self):
        name = self.random.choice(["x", "y", "shared"])
        self.by_hand[name] = next(self.names)
        (self.folder / name).write_text(self.expected()[name])

    async def recall(self, *, edit=False):
        if not (messages := await self.session.message_ids()):
            return
        point = self.random.choice(messages)
        target, left = {"messageId": point}, (self.session.id, self.by_agent)
        if (
            not edit
            and (steps := (await self.call("steps/list", **target))["items"])
            and self.random.random() < 0.5
        ):
            target = {"stepId": (point := self.random.choice(steps)["id"])}
        self.by_agent = self.before[point]
        if edit:
            target["edit"], commands, states = self.script()
            self.dsh.model.script(target["edit"], *commands)
        self.to_undo = await self.go(**target), *left
        self.versions[self.session.id] = self.by_agent
        if edit:
            await self.session.idle()
            await self.note_turn(states)

    async def edit(self):
        await self.recall(edit=True)

    async def page(self):
        pagers = (await self.call("versions/list"))["items"]
        if not (
            others := [each for pager in pagers for each in pager["sessionIds"] if each != self.session.id]
        ):
            return
        switched = await self.call("versions/switch", toSessionId=self.random.choice(others))
        self.session, self.to_undo = self.dsh.session(switched["sessionId"]), None
        if (own := self.versions[self.session.id]) != self.by_agent:
            assert (await self.call("versions/files"))["checkpointId"] == switched["checkpointId"]
            if self.random.random() < 0.7:
                await self.go(checkpointId=switched["checkpointId"])
                self.by_agent = own
                assert (await self.call("versions/files"))["checkpointId"] is None

    async def undo(self):
        if self.to_undo:
            (operation_id, left, self.by_agent), self.to_undo = self.to_undo, None
            await self.go(operationId=operation_id)
            assert self.session.id == left
            self.versions[left] = self.by_agent


@pytest.mark.hosts("0.1.5", "0.2.1")
@pytest.mark.parametrize("seed", SEEDS)
async def test_each_version_has_its_own_files_and_edits_by_hand_stay(dsh, workspace, seed):
    day = Day(dsh, await dsh.new_session(workspace), workspace, seed)
    moves = [day.turn, day.edit_by_hand, day.recall, day.edit, day.page, day.undo]
    made = []
    for move in [day.turn, *day.random.choices(moves, [3, 3, 2, 1, 4, 2], k=MOVES)]:
        made.append(move.__name__)
        await move()
        assert texts_in(workspace) == day.expected(), made

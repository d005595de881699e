"""Moving between the versions of a conversation, which changes no file."""

from collections.abc import Mapping
from contextlib import suppress

from dsh_takeback.adapters.host import Host
from dsh_takeback.handlers.core.context import Core, Endpoint
from dsh_takeback.handlers.core.errors import NotFound, TakebackError
from dsh_takeback.handlers.recall import wire
from dsh_takeback.handlers.recall.checkpoints import Checkpoints
from dsh_takeback.handlers.recall.target import require_out_of_trash
from dsh_takeback.handlers.recall.versions import versions_around, versions_of


class Paging:
    def __init__(self, core: Core, host: Host, checkpoints: Checkpoints) -> None:
        self._core = core
        self._catalog = core.catalog
        self._host = host
        self._checkpoints = checkpoints
        self._paged_to: dict[str, int] = {}
        """When each was last paged to, as a rank among the operations."""

    def endpoints(self) -> Mapping[str, Endpoint]:
        return {
            "versions/list": self.pagers,
            "versions/current": self.current,
            "versions/files": self.files_on_offer,
            "versions/switch": self.switch,
            "versions/show": self.show,
        }

    async def pagers(self, request: wire.SessionRequest) -> dict[str, list[wire.Versions]]:
        conversation = await self._host.conversation(request.session_id)
        return {"items": versions_of(self._catalog, conversation.id, conversation.message_ids)}

    async def current(self, request: wire.SessionRequest) -> dict[str, str]:
        """For a page that still shows a version which another has left."""
        operations = self._catalog.operations.of_conversation(request.session_id)
        family = self._catalog.operations.family(request.session_id)
        moves = [(each.rank, each.result_session_id) for each in operations if each.result_session_id]
        moves += [(self._paged_to[each], each) for each in family if each in self._paged_to]
        for _, session_id in sorted(moves, reverse=True):
            if not await self._host.is_archived(session_id):
                return {"sessionId": session_id}
        return {"sessionId": request.session_id}

    async def files_on_offer(self, request: wire.SessionRequest) -> dict[str, str | None]:
        if len(versions_around(self._catalog, request.session_id)) < 2:
            return {"checkpointId": None}
        return {"checkpointId": await self._files_of(request.session_id, if_another_is_there=True)}

    async def switch(self, request: wire.SwitchRequest) -> wire.Switched:
        source, target = (await self._host.conversation(request.session_id)).id, request.to_session_id
        if target == source or target not in self._catalog.operations.family(source):
            raise NotFound("{id} is not another version of this conversation.", id=target)
        require_out_of_trash(self._catalog, target)
        await self._host.conversation(target)
        await self._files_of(source)  # So that they are kept for the way back.
        files = await self._files_of(target)
        warnings = await self._host.hand_over(
            source, target, archive=self._core.settings.read().archive_original
        )
        self._paged_to[target] = self._catalog.next_rank()
        self._core.publish(wire.VersionSwitched(source, target))
        return wire.Switched(target, files, list(warnings))

    async def show(self, request: wire.SessionRequest) -> wire.Switched:
        """Of any archived session, so that it depends neither on its fork nor on the catalog."""
        require_out_of_trash(self._catalog, request.session_id)
        await self._host.unarchive(request.session_id)
        return wire.Switched(request.session_id, await self._files_of(request.session_id), [])

    async def _files_of(self, session_id: str, *, if_another_is_there: bool = False) -> str | None:
        with suppress(TakebackError):  # Paging works without git or a store.
            if checkpoint := await self._checkpoints.of_version(
                session_id, if_another_is_there=if_another_is_there
            ):
                return checkpoint.id
        return None

"""The recalls and undos, and how they relate sessions."""

from dsh_takeback.handlers.core.catalog.records import Operation
from dsh_takeback.handlers.core.catalog.table import AMONG, Table, among


class OperationTable(Table[Operation]):
    def unfinished(self, **wanted: object) -> list[Operation]:
        return self.all(state=("writing", "switching"), **wanted)

    def of_conversation(self, session_id: str) -> list[Operation]:
        """The finished ones of all its versions."""
        members = among(self.family(session_id))
        return self._select(
            f"state = 'done' AND (session_id {AMONG} OR result_session_id {AMONG})", members, members
        )

    def workers_of(self, session_id: str) -> set[str]:
        """The messages and operations of all its versions."""
        query = f"""SELECT message_id FROM checkpoints WHERE session_id {AMONG}
            UNION SELECT id FROM operations WHERE session_id {AMONG} OR result_session_id {AMONG}"""
        return set(self._values(query, *[among(self.family(session_id))] * 3))

    def result_sessions(self) -> set[str]:
        query = "SELECT result_session_id FROM operations WHERE result_session_id IS NOT NULL"
        return set(self._values(query))

    def versioned_sessions(self) -> set[str]:
        """Those that a recall has made or left."""
        query = "SELECT session_id, result_session_id FROM operations WHERE result_session_id IS NOT NULL"
        return {session_id for row in self._connection.execute(query) for session_id in row if session_id}

    def family(self, session_id: str) -> list[str]:
        """The session, and every other version of its conversation."""
        query = """WITH RECURSIVE family(id) AS (
            VALUES (?)
            UNION SELECT iif(session_id = family.id, result_session_id, session_id) FROM operations, family
            WHERE family.id IN (session_id, result_session_id) AND family.id != ''
                AND result_session_id NOT NULL
        ) SELECT id FROM family WHERE id != ''
        """
        return self._values(query, session_id)

    def finish(self, operation: Operation, *, is_whole_undo: bool) -> None:
        operation.state = "done"
        with self._connection.transaction():
            self.put(operation)
            # To undo an undo brings back what that one undid, and so on down the chain.
            undone, earlier = True, self.get(operation.undoes)
            while is_whole_undo and earlier:
                self.update({"id": earlier.id}, undone=undone)
                undone, earlier = not undone, self.get(earlier.undoes)

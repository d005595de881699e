-- Columns of type PACKED hold MessagePack. records.py says what each column means.
CREATE TABLE IF NOT EXISTS workspaces (id TEXT PRIMARY KEY, root BLOB NOT NULL, store BLOB NOT NULL);

CREATE TABLE IF NOT EXISTS checkpoints (
    id TEXT PRIMARY KEY, workspace_id TEXT NOT NULL, kind TEXT NOT NULL, time INTEGER NOT NULL,
    state TEXT NOT NULL, reason PACKED, snapshot_id TEXT, message_id TEXT UNIQUE, label TEXT,
    session_id TEXT, held_by TEXT, mark INTEGER, concurrent BOOLEAN NOT NULL, owner TEXT,
    rank INTEGER NOT NULL DEFAULT 0, supplemented BOOLEAN NOT NULL DEFAULT 0
);
CREATE INDEX IF NOT EXISTS checkpoints_by_workspace ON checkpoints (workspace_id, rank);
CREATE INDEX IF NOT EXISTS checkpoints_by_rank ON checkpoints (rank);
CREATE INDEX IF NOT EXISTS checkpoints_by_session ON checkpoints (session_id);
CREATE INDEX IF NOT EXISTS checkpoints_by_holder ON checkpoints (held_by);

CREATE TABLE IF NOT EXISTS marks (
    seq INTEGER PRIMARY KEY AUTOINCREMENT, workspace_id TEXT NOT NULL, snapshot_id TEXT NOT NULL,
    tree TEXT NOT NULL, previous INTEGER, checkpoint_id TEXT, before PACKED NOT NULL, after PACKED NOT NULL,
    changes BLOB, authors BLOB, time INTEGER NOT NULL DEFAULT 0, is_within_turn BOOLEAN NOT NULL DEFAULT 0,
    version TEXT
);
CREATE INDEX IF NOT EXISTS marks_by_workspace ON marks (workspace_id);
CREATE INDEX IF NOT EXISTS marks_by_version ON marks (version);

CREATE TABLE IF NOT EXISTS steps (
    id TEXT PRIMARY KEY, checkpoint_id TEXT NOT NULL, time INTEGER NOT NULL, rank INTEGER NOT NULL,
    mark INTEGER, reason PACKED
);
CREATE INDEX IF NOT EXISTS steps_by_checkpoint ON steps (checkpoint_id);
CREATE TRIGGER IF NOT EXISTS steps_go_with_checkpoint AFTER DELETE ON checkpoints
BEGIN DELETE FROM steps WHERE checkpoint_id = OLD.id; END;

CREATE TABLE IF NOT EXISTS operations (
    id TEXT PRIMARY KEY, workspace_id TEXT NOT NULL, kind TEXT NOT NULL, state TEXT NOT NULL,
    scope TEXT NOT NULL, time INTEGER NOT NULL, session_id TEXT, result_session_id TEXT, message_id TEXT,
    position INTEGER, undoes TEXT, undone BOOLEAN NOT NULL, safety_id TEXT, changed INTEGER NOT NULL,
    journal BLOB NOT NULL, rank INTEGER NOT NULL DEFAULT 0, step_id TEXT,
    left_jobs BOOLEAN NOT NULL DEFAULT 0
);
CREATE INDEX IF NOT EXISTS operations_by_rank ON operations (rank);
CREATE INDEX IF NOT EXISTS operations_by_workspace ON operations (workspace_id, state);

CREATE TABLE IF NOT EXISTS pins (
    snapshot_id TEXT PRIMARY KEY, workspace_id TEXT NOT NULL, session_id TEXT, until INTEGER NOT NULL
);

CREATE TABLE IF NOT EXISTS trash (id TEXT PRIMARY KEY, deleted_at INTEGER NOT NULL, record BLOB NOT NULL);

CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value PACKED NOT NULL);

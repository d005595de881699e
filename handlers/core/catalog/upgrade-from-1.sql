-- Brings a catalog of format 1 to format 2. schema.sql then adds the tables and indexes that are missing.
ALTER TABLE checkpoints ADD COLUMN rank INTEGER NOT NULL DEFAULT 0;
ALTER TABLE checkpoints ADD COLUMN supplemented BOOLEAN NOT NULL DEFAULT 0;
ALTER TABLE operations ADD COLUMN rank INTEGER NOT NULL DEFAULT 0;
ALTER TABLE operations ADD COLUMN step_id TEXT;
ALTER TABLE operations ADD COLUMN left_jobs BOOLEAN NOT NULL DEFAULT 0;
ALTER TABLE marks ADD COLUMN authors BLOB;
ALTER TABLE marks ADD COLUMN is_within_turn BOOLEAN NOT NULL DEFAULT 0;
ALTER TABLE marks ADD COLUMN time INTEGER NOT NULL DEFAULT 0;
ALTER TABLE marks ADD COLUMN version TEXT;
UPDATE checkpoints SET rank = time;
UPDATE operations SET rank = time;
DROP INDEX IF EXISTS checkpoints_by_workspace;

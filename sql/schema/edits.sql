-- Triggers that carry an edit to the rows that repeat it or depend on it. sql/triggers.c adds those that
-- every table has alike.

CREATE TRIGGER samples_derived_columns BEFORE UPDATE OF stack_id, comm_id, label_set_id ON samples
WHEN NEW.stack_id != OLD.stack_id OR NEW.comm_id IS NOT OLD.comm_id OR NEW.label_set_id != OLD.label_set_id
BEGIN
  SELECT RAISE(ABORT, 'stack_id, comm_id and label_set_id are derived: edit ip, callchain, mmaps or comms');
END;

-- Unknown is better than the name of another address.
CREATE TRIGGER samples_moved AFTER UPDATE OF ip, callchain ON samples
WHEN NEW.ip IS NOT OLD.ip OR NEW.callchain IS NOT OLD.callchain
BEGIN
  UPDATE samples SET stack_id = NULL WHERE seq = NEW.seq;
END;

-- The call chain repeats the ip after its first marker, and perf shows that copy. SQL cannot make bytes from
-- a number, so each is cut from a list of all 256.
CREATE TRIGGER samples_move_leaf AFTER UPDATE OF ip ON samples
WHEN NEW.ip != OLD.ip AND NEW.callchain = OLD.callchain AND hex(substr(OLD.callchain, 9, 8)) = printf('%016X', OLD.ip)
BEGIN
  UPDATE samples SET callchain = (SELECT CAST(substr(callchain, 1, 8)
    || substr(bytes, 1 + (ip >> 56 & 255), 1) || substr(bytes, 1 + (ip >> 48 & 255), 1)
    || substr(bytes, 1 + (ip >> 40 & 255), 1) || substr(bytes, 1 + (ip >> 32 & 255), 1)
    || substr(bytes, 1 + (ip >> 24 & 255), 1) || substr(bytes, 1 + (ip >> 16 & 255), 1)
    || substr(bytes, 1 + (ip >> 8 & 255), 1) || substr(bytes, 1 + (ip & 255), 1)
    || substr(callchain, 17) AS BLOB)
  FROM (SELECT CAST(x'000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f'
    || x'202122232425262728292a2b2c2d2e2f303132333435363738393a3b3c3d3e3f'
    || x'404142434445464748494a4b4c4d4e4f505152535455565758595a5b5c5d5e5f'
    || x'606162636465666768696a6b6c6d6e6f707172737475767778797a7b7c7d7e7f'
    || x'808182838485868788898a8b8c8d8e8f909192939495969798999a9b9c9d9e9f'
    || x'a0a1a2a3a4a5a6a7a8a9aaabacadaeafb0b1b2b3b4b5b6b7b8b9babbbcbdbebf'
    || x'c0c1c2c3c4c5c6c7c8c9cacbcccdcecfd0d1d2d3d4d5d6d7d8d9dadbdcdddedf'
    || x'e0e1e2e3e4e5e6e7e8e9eaebecedeeeff0f1f2f3f4f5f6f7f8f9fafbfcfdfeff' AS BLOB) AS bytes))
  WHERE seq = NEW.seq;
END;

CREATE TRIGGER samples_reattributed AFTER UPDATE OF ip, callchain, pid, tid, time, misc ON samples
WHEN NOT EXISTS (SELECT 1 FROM edits WHERE name = 'attribution')
BEGIN
  INSERT INTO edits VALUES ('attribution');
END;

-- perf knows a sample's event only by its id.
CREATE TRIGGER samples_change_event AFTER UPDATE OF event_id ON samples
WHEN NEW.event_id != OLD.event_id AND NEW.id IS OLD.id AND NEW.identifier IS OLD.identifier
BEGIN
  UPDATE samples SET (id, identifier) = (
    SELECT iif(NEW.id IS NULL, NULL, id), iif(NEW.identifier IS NULL, NULL, id)
    FROM event_ids WHERE event_id = NEW.event_id ORDER BY position LIMIT 1)
  WHERE seq = NEW.seq AND EXISTS (SELECT 1 FROM event_ids WHERE event_id = NEW.event_id);
END;

CREATE TRIGGER samples_take_overrides AFTER DELETE ON samples
BEGIN
  DELETE FROM sample_overrides WHERE seq = OLD.seq;
END;

CREATE TRIGGER events_keep_id BEFORE UPDATE OF id ON events WHEN NEW.id != OLD.id
BEGIN
  SELECT RAISE(ABORT, 'events.id only numbers the events: edit samples.event_id to move samples');
END;

-- perf needs every event to have an id of its own, and to put it at the same place.
CREATE TRIGGER events_complete AFTER INSERT ON events
BEGIN
  UPDATE events SET
    size = coalesce(events.size, first.size),
    sample_type = coalesce(events.sample_type, first.sample_type),
    read_format = coalesce(events.read_format, first.read_format),
    sample_id_all = coalesce(events.sample_id_all, first.sample_id_all)
  FROM (SELECT * FROM events WHERE id != NEW.id ORDER BY id LIMIT 1) AS first
  WHERE events.id = NEW.id;
  INSERT INTO event_ids SELECT NEW.id, -1, coalesce(max(id), 0) + 1 FROM event_ids;
  UPDATE events SET name = name WHERE id = NEW.id;
END;

CREATE TRIGGER events_change_attr AFTER UPDATE ON events WHEN NEW.desc_attr IS NOT NULL
BEGIN
  UPDATE events SET desc_attr = NULL WHERE id = NEW.id;
END;

-- The name goes into EVENT_DESC, which the recording gets if it had none, and wherever else it stood.
CREATE TRIGGER events_rename AFTER UPDATE OF name ON events
BEGIN
  DELETE FROM event_desc;
  DELETE FROM event_descs;
  UPDATE features SET bytes = NULL WHERE id = 12;
  INSERT INTO features (id, name) SELECT 12, 'EVENT_DESC' WHERE NOT EXISTS (SELECT 1 FROM features WHERE id = 12);
  UPDATE event_updates SET name = NEW.name WHERE name = OLD.name
    AND id IN (SELECT id FROM event_ids WHERE event_id = NEW.id);
  UPDATE event_types SET name = NEW.name WHERE name = OLD.name;
  UPDATE event_type_records SET name = NEW.name WHERE name = OLD.name;
END;

CREATE TRIGGER events_take_dependents AFTER DELETE ON events
BEGIN
  DELETE FROM event_updates WHERE id IN (SELECT id FROM event_ids WHERE event_id = OLD.id);
  DELETE FROM id_index_entries WHERE id IN (SELECT id FROM event_ids WHERE event_id = OLD.id);
  DELETE FROM sample_read_values WHERE id IN (SELECT id FROM event_ids WHERE event_id = OLD.id);
  DELETE FROM stats WHERE id IN (SELECT id FROM event_ids WHERE event_id = OLD.id);
  DELETE FROM event_ids WHERE event_id = OLD.id;
  DELETE FROM event_types WHERE name = OLD.name;
  DELETE FROM event_type_records WHERE name = OLD.name;
  UPDATE event_groups SET
    nr_members = nr_members - (gone.position BETWEEN leader_idx AND leader_idx + nr_members - 1),
    leader_idx = leader_idx - (leader_idx > gone.position)
  FROM (SELECT count(*) AS position FROM events WHERE id < OLD.id) AS gone;
  DELETE FROM event_groups WHERE nr_members < 2;
  DELETE FROM features WHERE name = 'GROUP_DESC' AND NOT EXISTS (SELECT 1 FROM event_groups);
END;

CREATE TRIGGER event_ids_change AFTER UPDATE ON event_ids
BEGIN
  UPDATE events SET desc_ids = NULL WHERE id IN (OLD.event_id, NEW.event_id) AND desc_ids IS NOT NULL;
END;

-- A build id follows its path, and goes with the last mapping of it. The end of a path makes a small index,
-- and the + keeps the planner from substituting OLD.filename into it.
CREATE INDEX mmaps_by_path_end ON mmaps (substr(filename, -16));
CREATE INDEX build_ids_by_path ON build_ids (filename);
CREATE INDEX build_id_records_by_path ON build_id_records (filename);

CREATE TRIGGER mmaps_rename AFTER UPDATE OF filename ON mmaps
WHEN NEW.filename != OLD.filename BEGIN
  INSERT INTO build_ids (misc, pid, build_id, filename)
  SELECT misc, pid, build_id, NEW.filename FROM build_ids
  WHERE filename = OLD.filename AND NOT EXISTS (SELECT 1 FROM build_ids WHERE filename = NEW.filename);
  UPDATE build_id_records SET filename = NEW.filename WHERE filename = OLD.filename AND NOT EXISTS (
    SELECT 1 FROM mmaps WHERE substr(filename, -16) = substr(OLD.filename, -16) AND +filename = OLD.filename);
  DELETE FROM build_ids WHERE filename = OLD.filename AND NOT EXISTS (
    SELECT 1 FROM mmaps WHERE substr(filename, -16) = substr(OLD.filename, -16) AND +filename = OLD.filename);
END;

CREATE TRIGGER mmaps_take_build_id AFTER DELETE ON mmaps
WHEN NOT EXISTS (
  SELECT 1 FROM mmaps WHERE substr(filename, -16) = substr(OLD.filename, -16) AND +filename = OLD.filename) BEGIN
  DELETE FROM build_ids WHERE filename = OLD.filename;
  DELETE FROM build_id_records WHERE filename = OLD.filename;
END;

CREATE INDEX thread_map_entries_by_tid ON thread_map_entries (tid);

CREATE TRIGGER comms_rename AFTER UPDATE OF comm ON comms
BEGIN
  UPDATE thread_map_entries SET comm = NEW.comm WHERE tid = OLD.tid AND comm = OLD.comm;
END;

CREATE TRIGGER thread_maps_take_entries AFTER DELETE ON thread_maps
BEGIN
  DELETE FROM thread_map_entries WHERE map_id = OLD.seq;
END;

CREATE TRIGGER thread_maps_move_entries AFTER UPDATE OF seq ON thread_maps
BEGIN
  UPDATE thread_map_entries SET map_id = NEW.seq WHERE map_id = OLD.seq;
END;

CREATE INDEX stats_by_thread ON stats (thread);

CREATE TRIGGER thread_map_entries_take_counts AFTER DELETE ON thread_map_entries
BEGIN
  DELETE FROM stats WHERE thread = OLD.id;
END;

CREATE TRIGGER stat_rounds_take_counts AFTER DELETE ON stat_rounds
BEGIN
  DELETE FROM stats WHERE seq < OLD.seq AND seq > coalesce((SELECT max(seq) FROM stat_rounds WHERE seq < OLD.seq), 0);
END;

CREATE TRIGGER features_take_pmu_caps AFTER DELETE ON features WHEN OLD.id IN (28, 31)
BEGIN
  DELETE FROM pmu_caps WHERE (pmu = 'cpu') = (OLD.id = 28);
END;

CREATE TRIGGER features_keep_names BEFORE UPDATE OF id, name ON features
BEGIN
  SELECT RAISE(ABORT, 'features.id and features.name only identify a feature: edit its own table, or delete it');
END;

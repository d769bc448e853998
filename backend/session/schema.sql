-- A session. The three views are public; the tables behind them may change with the format.
-- Ids count from 1 without gaps, and a row refers only to rows that were stored before it.

CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE note (id INTEGER PRIMARY KEY, text TEXT NOT NULL);
CREATE TABLE event (
  id INTEGER PRIMARY KEY, name TEXT NOT NULL, unit TEXT, scale REAL NOT NULL,
  filter TEXT, kernel_filter TEXT, cpus TEXT, addr_source TEXT, call_graph TEXT,
  frequency INTEGER NOT NULL, period INTEGER NOT NULL,
  filtered INTEGER NOT NULL, filtered_in_kernel INTEGER NOT NULL, kept INTEGER NOT NULL,
  lost INTEGER NOT NULL, throttled INTEGER NOT NULL,
  count INTEGER, time_enabled_ns INTEGER, time_running_ns INTEGER);
-- The events that are watchpoints. `access` and `value_type` are FwAccessKind and FwValueType.
CREATE TABLE watch (
  event_id INTEGER PRIMARY KEY, access INTEGER NOT NULL, address INTEGER NOT NULL,
  length INTEGER NOT NULL, value_type INTEGER NOT NULL, value_bytes INTEGER NOT NULL,
  object TEXT, labels TEXT);
CREATE TABLE task (
  id INTEGER PRIMARY KEY, pid INTEGER, tid INTEGER, uid INTEGER, gid INTEGER,
  comm TEXT, cgroup TEXT);
CREATE TABLE dso (
  id INTEGER PRIMARY KEY, name TEXT NOT NULL, path TEXT NOT NULL, build_id TEXT,
  is_kernel INTEGER NOT NULL, was_read INTEGER NOT NULL);
CREATE TABLE symbol (
  id INTEGER PRIMARY KEY, name TEXT NOT NULL, dso_id INTEGER, is_named INTEGER NOT NULL);
CREATE TABLE source_file (id INTEGER PRIMARY KEY, path TEXT NOT NULL);
CREATE TABLE frame (
  id INTEGER PRIMARY KEY, symbol_id INTEGER NOT NULL, address INTEGER NOT NULL,
  file_id INTEGER, line INTEGER, inlined INTEGER NOT NULL);
-- A stack that samples have, without what it shares with an earlier one. Each frame in it has a
-- number: `id` is that of the running one, and its `callers`, a JSON array of frames with the
-- nearest first, count down from there. The last of them was called by the number `parent_id`, or 0.
CREATE TABLE stack (
  id INTEGER PRIMARY KEY, parent_id INTEGER NOT NULL, frame_id INTEGER NOT NULL,
  callers TEXT NOT NULL);
CREATE TABLE data_source (data_src INTEGER PRIMARY KEY, mem_op TEXT, mem_lvl TEXT);
-- The name of some data, as FwData describes it. `kind` is an FwDataKind.
CREATE TABLE data (
  id INTEGER PRIMARY KEY, kind INTEGER NOT NULL, object TEXT NOT NULL, path TEXT NOT NULL,
  rest TEXT NOT NULL, base INTEGER NOT NULL, stride INTEGER NOT NULL, size INTEGER NOT NULL);
CREATE TABLE sample (
  id INTEGER PRIMARY KEY, event_id INTEGER NOT NULL, task_id INTEGER NOT NULL, stack_id INTEGER,
  time_ns INTEGER, cpu INTEGER, period INTEGER, ip INTEGER, counter_id INTEGER);
-- What only some samples have. It is apart, because even a NULL takes a byte in every row.
CREATE TABLE detail (
  sample_id INTEGER PRIMARY KEY, data_id INTEGER, addr INTEGER, access_size INTEGER,
  data_pgsz INTEGER, data_src INTEGER, weight INTEGER, weight2 INTEGER, weight3 INTEGER,
  phys_addr INTEGER, code_pgsz INTEGER, txn INTEGER,
  value, old_value, changed INTEGER, value_source INTEGER);

CREATE VIEW samples AS
SELECT s.time_ns, event.name AS event, task.pid, task.tid, task.comm, s.cpu, s.period, s.ip,
       symbol.name AS symbol, dso.name AS dso, s.stack_id,
       d.addr, CASE WHEN d.addr IS NOT NULL THEN event.addr_source END AS addr_source,
       data.object || data.path || CASE
         WHEN data.stride THEN '[' || ((d.addr - data.base) / data.stride) || ']'
         WHEN data.base NOT IN (0, d.addr) THEN '+' || (d.addr - data.base)
         ELSE '' END || data.rest AS data_object,
       d.data_src, data_source.mem_op, data_source.mem_lvl, d.weight, d.value,
       CASE d.value_source & 3 WHEN 1 THEN 'instruction' WHEN 2 THEN 'memory' END AS value_source,
       d.old_value, d.value_source & 4 != 0 AS value_uncertain, d.access_size, d.data_pgsz
FROM sample AS s
LEFT JOIN detail AS d ON d.sample_id = s.id
LEFT JOIN data ON data.id = d.data_id
LEFT JOIN event ON event.id = s.event_id
LEFT JOIN task ON task.id = s.task_id
LEFT JOIN stack ON stack.id = s.stack_id
LEFT JOIN frame ON frame.id = stack.frame_id
LEFT JOIN symbol ON symbol.id = frame.symbol_id
LEFT JOIN dso ON dso.id = symbol.dso_id
LEFT JOIN data_source ON data_source.data_src = d.data_src;

-- The walk is a subquery of each stack, so that asking for one stack does not expand them all.
CREATE VIEW stack_frames AS
SELECT s.id AS stack_id, step.key AS depth, symbol.name AS symbol, dso.name AS dso,
       source_file.path AS file, frame.line, frame.inlined
FROM stack AS s
CROSS JOIN json_each((
  WITH RECURSIVE walk (parent_id, callers, skipped) AS (
    SELECT s.parent_id, s.callers, 0
    UNION ALL
    SELECT stack.parent_id, stack.callers, stack.id - 1 - walk.parent_id
    FROM walk JOIN stack ON stack.id = (SELECT min(id) FROM stack WHERE id > walk.parent_id)
    WHERE walk.parent_id != 0)
  SELECT '[' || s.frame_id || coalesce(',' || group_concat(caller.value), '') || ']'
  FROM walk CROSS JOIN json_each(walk.callers) AS caller WHERE caller.key >= skipped)) AS step
CROSS JOIN frame ON frame.id = step.value
CROSS JOIN symbol ON symbol.id = frame.symbol_id
LEFT JOIN dso ON dso.id = symbol.dso_id
LEFT JOIN source_file ON source_file.id = frame.file_id;

CREATE VIEW events AS
SELECT name, unit, scale, filter, filtered + kept + lost AS seen, filtered, kept, lost,
       count, time_enabled_ns, time_running_ns, filtered_in_kernel, throttled
FROM event;

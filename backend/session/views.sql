-- The public views of a session. tables.c describes the private tables behind them.

-- schema.c fills in the columns, from the table of fields.
CREATE VIEW samples AS
SELECT $COLUMNS
FROM sample
LEFT JOIN sample_base ON sample_base.id = (sample.id - 1) / 1024 + 1
LEFT JOIN detail ON detail.sample_id = sample.id
LEFT JOIN data ON data.id = detail.data_id
LEFT JOIN event ON event.id = sample.event_id
LEFT JOIN task ON task.id = sample.task_id
LEFT JOIN stack ON stack.id = sample.stack_id
LEFT JOIN frame ON frame.id = stack.frame_id
LEFT JOIN symbol ON symbol.id = frame.symbol_id
LEFT JOIN dso ON dso.id = symbol.dso_id
LEFT JOIN data_source ON data_source.data_src = detail.data_src;

-- `walk` visits the runs that a stack is made of, from the running frame to the root. A stack may
-- enter a run in its middle: `skipped` is how many of the run's callers it does not have, and
-- `depth` is the depth of the first one that it has.
--
-- The walk is a subquery of each stack, so that asking for one stack does not expand them all. A
-- subquery gives one value, so the frames leave it as a JSON object whose keys are their depths.
-- The order in which they are gathered therefore does not matter.
CREATE VIEW stack_frames AS
SELECT s.id AS stack_id, CAST(step.key AS INTEGER) AS depth, symbol.name AS symbol,
       dso.name AS dso, source_file.path AS file, frame.line, frame.inlined,
       ifnull(symbol.signature, symbol.name) AS signature,
       CASE dso.kind WHEN 1 THEN 'program' WHEN 2 THEN 'library' WHEN 3 THEN 'kernel'
                     WHEN 4 THEN 'jit' WHEN 5 THEN 'runtime' END AS kind
FROM stack AS s
CROSS JOIN json_each((
  WITH RECURSIVE walk (parent_id, callers, skipped, depth) AS (
    SELECT s.parent_id, s.callers, 0, 1
    UNION ALL
    SELECT stack.parent_id, stack.callers, stack.id - 1 - walk.parent_id,
           walk.depth + json_array_length(walk.callers) - walk.skipped
    FROM walk JOIN stack ON stack.id = (SELECT min(id) FROM stack WHERE id > walk.parent_id)
    WHERE walk.parent_id != 0)
  SELECT json_group_object(CAST(depth AS TEXT), frame_id)
  FROM (SELECT 0 AS depth, s.frame_id AS frame_id
        UNION ALL
        SELECT walk.depth + caller.key - walk.skipped, caller.value
        FROM walk CROSS JOIN json_each(walk.callers) AS caller
        WHERE caller.key >= walk.skipped))) AS step
CROSS JOIN frame ON frame.id = step.value
CROSS JOIN symbol ON symbol.id = frame.symbol_id
LEFT JOIN dso ON dso.id = symbol.dso_id
LEFT JOIN source_file ON source_file.id = frame.file_id;

CREATE VIEW events AS
SELECT name, unit, scale, filter, filtered + kept + lost AS seen, filtered, kept, lost,
       count, time_enabled_ns, time_running_ns, filtered_in_kernel, throttled
FROM event;

CREATE VIEW processes AS
SELECT pid, ppid, start_ns, end_ns, coalesce(command, name) AS command
FROM execution;

CREATE VIEW resident_sizes AS
SELECT time_ns, pid, bytes
FROM resident_size;

CREATE VIEW watch_spans AS
SELECT event.name AS event, start_ns,
       lead(start_ns) OVER (PARTITION BY event_id ORDER BY watch_span.id) AS end_ns,
       CASE state WHEN 0 THEN 'watched' WHEN 1 THEN 'absent' WHEN 2 THEN 'null'
                  WHEN 3 THEN 'moving_alone' WHEN 4 THEN 'moving_held' WHEN 5 THEN 'moving'
                  ELSE 'unwatched' END AS state,
       pid, address AS addr
FROM watch_span JOIN event ON event.id = event_id;

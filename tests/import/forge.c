#include "tests/import/forge.h"

#include "import/perf/stream.h"

void
forge_record(GByteArray *data, guint32 type, guint16 misc, gconstpointer body, gsize size)
{
  struct perf_event_header header = {.type = type, .misc = misc, .size = sizeof header + size};

  g_byte_array_append(data, (guint8 *)&header, sizeof header);
  g_byte_array_append(data, body, size);
}

void
forge_event(GByteArray *data, guint64 config, guint64 id, gsize attr_size)
{
  struct perf_event_attr attr = {.size = attr_size,
                                 .config = config,
                                 .sample_period = 1000,
                                 .sample_id_all = 1,
                                 .sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP |
                                                PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
                                                PERF_SAMPLE_PERIOD};
  guint8 body[1024] = {0};

  memcpy(body, &attr, MIN(sizeof attr, attr_size));
  memcpy(body + attr_size, &id, sizeof id);
  forge_record(data, FW_PERF_ATTR, 0, body, attr_size + sizeof id);
}

GByteArray *
forge_header(void)
{
  return g_byte_array_append(g_byte_array_new(), (const guint8 *)"PERFILE2\x10\0\0\0\0\0\0\0", 16);
}

GByteArray *
forge_new(guint64 id, gsize attr_size)
{
  GByteArray *data = forge_header();

  forge_event(data, PERF_COUNT_HW_CPU_CYCLES, id, attr_size);
  return data;
}

/* Two 32-bit fields that follow each other. */
static guint64
both(guint32 low, guint32 high)
{
  return low | (guint64)high << 32;
}

void
forge_sample(GByteArray *data, guint64 id, guint32 tid, guint64 time, guint64 ip)
{
  guint64 body[] = {id, ip, both(tid, tid), time, 1000};

  forge_record(data, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, body, sizeof body);
}

void
forge_comm(GByteArray *data, guint32 tid, guint64 time, const char *comm, gboolean is_exec)
{
  guint64 body[] = {both(tid, tid), 0, 0, 0, 0, both(tid, tid), time, 0};

  g_strlcpy((char *)&body[1], comm, 32);
  forge_record(data, PERF_RECORD_COMM, is_exec ? PERF_RECORD_MISC_COMM_EXEC : 0, body, sizeof body);
}

void
forge_map(GByteArray *data, guint32 tid, guint64 time, guint64 start, guint64 offset,
          const char *path)
{
  guint64 body[] = {both(tid, tid), start, 0x1000, offset, 0, 0, 0, 0, both(tid, tid), time, 0};

  g_strlcpy((char *)&body[4], path, 32);
  forge_record(data, PERF_RECORD_MMAP, PERF_RECORD_MISC_USER, body, sizeof body);
}

void
forge_fork(GByteArray *data, guint32 tid, guint32 parent, guint64 time)
{
  guint64 body[] = {both(tid, parent), both(tid, parent), time, both(tid, tid), time, 0};

  forge_record(data, PERF_RECORD_FORK, 0, body, sizeof body);
}

void
forge_exit(GByteArray *data, guint32 tid, guint64 time)
{
  guint64 body[] = {both(tid, 0), both(tid, 0), time, both(tid, tid), time, 0};

  forge_record(data, PERF_RECORD_EXIT, 0, body, sizeof body);
}

void
forge_update(GByteArray *data, guint64 kind, guint64 id, gconstpointer payload, gsize size)
{
  guint64 body[10] = {kind, id};

  memcpy(&body[2], payload, size);
  forge_record(data, FW_PERF_EVENT_UPDATE, 0, body, sizeof body);
}

void
forge_save(const GByteArray *data, const char *path)
{
  g_assert_true(g_file_set_contents(path, (char *)data->data, data->len, NULL));
}

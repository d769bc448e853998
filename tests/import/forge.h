/* Writes perf.data streams record by record, for what no local perf would write. Samples have an
 * id, an instruction, a thread, a time and a period. */
#pragma once

#include "model/perf-abi.h"

/* A pipe's header alone. */
GByteArray *forge_header(void);

/* A pipe's header, and one event of cycles with this id. */
GByteArray *forge_new(guint64 id, gsize attr_size);

void forge_event(GByteArray *data, guint64 config, guint64 id, gsize attr_size);
void forge_sample(GByteArray *data, guint64 id, guint32 tid, guint64 time, guint64 ip);
void forge_comm(GByteArray *data, guint32 tid, guint64 time, const char *comm, gboolean is_exec);
void forge_map(GByteArray *data, guint32 tid, guint64 time, guint64 start, guint64 offset,
               const char *path);
void forge_fork(GByteArray *data, guint32 tid, guint32 parent, guint64 time);
void forge_exit(GByteArray *data, guint32 tid, guint64 time);
void forge_update(GByteArray *data, guint64 kind, guint64 id, gconstpointer payload, gsize size);
void forge_record(GByteArray *data, guint32 type, guint16 misc, gconstpointer body, gsize size);

void forge_save(const GByteArray *data, const char *path);

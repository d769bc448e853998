/* Where the fields of perf's records are, which each event's attributes decide. Records may be
 * unaligned and are untrusted: nothing is read beyond `header.size`. Any thread. */
#pragma once

#include "base/cursor.h"
#include "model/perf-abi.h"
#include "model/values.h"

/* A record's bytes, from its header on. */
typedef const guint8 *FwRecord;

static inline struct perf_event_header
fw_record_header(FwRecord record)
{
  struct perf_event_header header;

  memcpy(&header, record, sizeof header);
  return header;
}

static inline FwCursor
fw_record_body(FwRecord record)
{
  return (FwCursor){
      .at = record + sizeof(struct perf_event_header),
      .end = record + fw_record_header(record).size,
  };
}

/* In a call chain: a cookie follows, and the user frames come in a later record that has it too. */
#define FW_CONTEXT_DEFERRED ((guint64)-640)
#define FW_RECORD_DEFERRED_CHAIN 22

/* A parsed sample. Its cursors point into the record, and are empty for what it lacks. */
typedef struct {
  FwValues values;
  gboolean in_kernel, in_guest;
  gboolean ip_is_after;       /* its ip is after the instruction that caused it */
  gboolean ip_is_trap;        /* its ip is where a watchpoint trapped: at the access, or after it */
  gboolean is_precise;        /* the CPU noted its ip some instructions before the interrupt */
  gboolean regs_may_be_mixed; /* if they have that ip, the rest may be the interrupt's */
  guint64 access_ip;          /* the instruction of its decoded access, or 0 */
  guint64 replaced_ip;        /* the user ip that perf gave, if @regs have been replaced; or 0 */
  FwCursor counters;          /* PERF_SAMPLE_READ */
  FwCursor callchain;
  FwCursor calls; /* a branch stack of calls: a source, a target and flags for each */
  FwCursor data;  /* PERF_SAMPLE_RAW */
  guint64 regs_abi;
  FwCursor regs;
  FwCursor stack;   /* the part that the kernel could copy */
  gsize stack_room; /* what the snapshot takes in the record */
} FwRawSample;

/* FALSE if the record is too short for what @attr promises. */
gboolean fw_layout_parse_sample(const struct perf_event_attr *attr, FwRecord record,
                                FwRawSample *sample);

/* One of the user registers, by perf's number; 0 and FALSE if the sample lacks it. */
gboolean fw_layout_register(const struct perf_event_attr *attr, const FwRawSample *sample,
                            guint number, guint64 *value);

/* The user registers with the numbers below @n_registers. Those that the sample lacks are 0. */
void fw_layout_registers(const struct perf_event_attr *attr, const FwRawSample *sample,
                         guint64 *registers, guint n_registers);

/* What a sample read from one counter. */
typedef struct {
  guint64 value, id;
} FwReading;

/* For a sample with PERF_SAMPLE_READ and PERF_FORMAT_ID. Take readings until nothing is left. */
FwCursor fw_layout_readings(const struct perf_event_attr *attr, const FwRawSample *sample);
FwReading fw_layout_next_reading(const struct perf_event_attr *attr, FwCursor *readings);

/* These are 0 when the record does not say. */
guint64 fw_layout_id(const struct perf_event_attr *attr, FwRecord record);
guint64 fw_layout_time(const struct perf_event_attr *attr, FwRecord record);

/* The thread, the time and the CPU of a record that is not a sample, as far as it has them. */
FwValues fw_layout_trailer(const struct perf_event_attr *attr, FwRecord record);

/* Copies @record without the unused room of its stack snapshot, and returns the copy's size. */
gsize fw_layout_copy_compact(const struct perf_event_attr *attr, FwRecord record, guint8 *copy);

/* The sample @record has all that @attr promises but a snapshot. This copies it with @stack for
 * that, and returns the copy's size; or 0 if the record is too short. */
gsize fw_layout_copy_with_stack(const struct perf_event_attr *attr, FwRecord record, FwCursor stack,
                                guint8 *copy);

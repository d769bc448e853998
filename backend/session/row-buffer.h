/* Samples on their way from the tables `sample` and `detail` to a profile's columns. They are read
 * into plain arrays, and packed from there. Private to the loader, and for one thread. */
#pragma once

#include "session/scan.h"

#define FW_MAX_ROWS (16 * FW_SEGMENT_SAMPLES)

/* The tables that grow with the samples, as one file has them. */
typedef struct {
  FwScanTable stacks, samples, details;
  guint32 n_samples;
  FwSampleBase *bases; /* one for each FW_BASE_SAMPLES samples */
} FwLargeTables;

gboolean fw_large_tables_measure(FwScan *scan, FwLargeTables *tables, GError **error);
void fw_large_tables_clear(FwLargeTables *tables);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FwLargeTables, fw_large_tables_clear)

typedef struct FwRowBuffer FwRowBuffer;

/* @wanted has a bit for each sample of the file, or is NULL for all. */
FwRowBuffer *fw_row_buffer_new(const FwLargeTables *tables, const guint64 *wanted);
void fw_row_buffer_free(FwRowBuffer *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwRowBuffer, fw_row_buffer_free)

/* Starts afresh, with rows that become the profile's samples from @start on. That is the first of a
 * segment. */
void fw_row_buffer_begin(FwRowBuffer *rows, guint32 start);

/* Adds the wanted ones of the file's samples @from to @to, which count from 0. There must be room
 * for them here, and in the profile's arrays. */
gboolean fw_row_buffer_read(FwRowBuffer *rows, FwScan *scan, guint32 from, guint32 to,
                            GError **error);

/* Makes each of the rows stand for @factor samples. */
void fw_row_buffer_scale(FwRowBuffer *rows, guint factor);

/* The slots that some row has. The profile must have their columns before the rows are packed. */
FwFields fw_row_buffer_slots(const FwRowBuffer *rows);
void fw_row_buffer_pack(const FwRowBuffer *rows, FwProfile *profile);

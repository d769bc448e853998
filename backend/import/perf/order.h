/* Puts records in time order. perf writes each CPU's buffer in turn, so they wait here until no
 * earlier one can come. Old recordings and --threads folders never say when that is, so past a
 * fixed amount the records wait in a temporary file. Private to this folder. One thread. */
#pragma once

#include "records/layout.h"

typedef struct FwOrder FwOrder;

#define FW_ORDER_MEMORY_BYTES (64UL * 1024 * 1024)

FwOrder *fw_order_new(gsize memory_bytes);
void fw_order_free(FwOrder *order);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwOrder, fw_order_free)

/* It copies @record. */
gboolean fw_order_push(FwOrder *order, guint64 time, FwRecord record, GError **error);

/* The earliest record, if it is no later than @limit. Valid until the next call. */
FwRecord fw_order_pop(FwOrder *order, guint64 limit);

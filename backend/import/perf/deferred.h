/* Joins samples with the user frames that the kernel walked only when their thread left it. One
 * thread at a time. */
#pragma once

#include "records/decoder.h"

typedef struct FwDeferred FwDeferred;

FwDeferred *fw_deferred_new(FwDecoder *decoder);
void fw_deferred_free(FwDeferred *deferred);

/* Returns whether it has dealt with @record, which must then not be fed to the decoder. */
gboolean fw_deferred_take(FwDeferred *deferred, FwRecord record);

/* Feeds the samples whose frames never came. Their stacks are cut. */
void fw_deferred_finish(FwDeferred *deferred);

/* Turns the messages of the preloaded library into typed records. They are untrusted. What a block
 * stands for, and whether it is named, is decided here and not by them. One thread at a time. */
#pragma once

#include "capture/preload/lane-reader.h"
#include "capture/preload/members.h"
#include "capture/probe/probe.h"

typedef struct FwTranslator FwTranslator;

/* It borrows @members. The sizes are as in FwShared. */
FwTranslator *fw_translator_new(FwMembers *members, guint64 mean_bytes, guint64 least_bytes);
void fw_translator_free(FwTranslator *translator);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwTranslator, fw_translator_free)

/* Returns FALSE for a message that is malformed, or from none of the members. */
gboolean fw_translator_feed(FwTranslator *translator, const FwMessage *message,
                            const FwRecordOutput *output);

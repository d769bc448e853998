/* Unpacks pprof's protocol buffer within a limit on memory. Any thread. */
#pragma once

#include "base/base.h"
#include "pprof/pprof.pb-c.h"

typedef Fw__Pprof__Profile FwPprofMessage;

/* Only its structure is checked. The numbers by which its parts refer to each other are not. */
FwPprofMessage *fw_pprof_message_unpack(const GString *bytes, const char *name, GError **error);
void fw_pprof_message_free(FwPprofMessage *message);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwPprofMessage, fw_pprof_message_free)

/* Whether @start begins with fields of such a message. */
gboolean fw_pprof_message_begins(const GString *start);

gboolean fw_pprof_fail_damaged(const char *name, const char *cause, GError **error);

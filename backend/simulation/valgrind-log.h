/* Picks from Valgrind's log what the user must know. The text is untrusted, and may be endless. One
 * thread. */
#pragma once

#include "base/base.h"

typedef struct FwValgrindLog FwValgrindLog;

FwValgrindLog *fw_valgrind_log_new(void);
void fw_valgrind_log_free(FwValgrindLog *log);

/* A line may come in several pieces. */
void fw_valgrind_log_add(FwValgrindLog *log, const char *text, gsize length);

/* A message that ended the program becomes @error, and the others are added to @notes as allocated
 * text. */
gboolean fw_valgrind_log_explain(const FwValgrindLog *log, GPtrArray *notes, GError **error);

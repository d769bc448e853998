/* A list of suggestions under an entry, which follows what the user types. Main thread only. */
#pragma once

#include <gtk/gtk.h>

/* As many suggestions as are worth showing. */
#define FW_MAX_SUGGESTIONS 12

/* Returns an array of strings, which the caller unrefs. */
typedef GPtrArray *(*FwSuggestFunc)(const char *typed, gpointer data);

void fw_entry_suggest(GtkEntry *entry, FwSuggestFunc func, gpointer data);

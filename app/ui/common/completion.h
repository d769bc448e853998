/* A list of suggestions under an entry. It opens when the user types, clicks the entry or presses
 * Down, and closes when attention goes elsewhere. The keyboard's focus stays in the entry, and no
 * suggestion is taken unless the user picks it. Main thread only. */
#pragma once

#include "analysis/select/suggest.h"

#include <gtk/gtk.h>

typedef struct {
  const char *text;
  guint cursor;         /* in bytes */
  gboolean is_browsing; /* the user has opened the list, and has not typed since */
} FwSuggestQuery;

/* Returns an array from fw_suggestions_new(). */
typedef GPtrArray *(*FwSuggestFunc)(const FwSuggestQuery *query, gpointer data);

typedef enum {
  FW_SUGGEST_PLAIN,
  FW_SUGGEST_ACTIVATES, /* a click or Enter on a suggestion that ends the text activates the entry
                         */
} FwSuggestMode;

void fw_entry_suggest(GtkEntry *entry, FwSuggestMode mode, FwSuggestFunc func, gpointer data);

/* These are for an entry that was given to fw_entry_suggest(). */
void fw_entry_close_suggestions(GtkEntry *entry);

/* Shows @problem at the head of the list, where it pushes no other widget aside. It stays until it
 * is replaced, or removed with NULL. */
void fw_entry_show_problem(GtkEntry *entry, const char *problem);

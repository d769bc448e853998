#include "ui/common/completion.h"

#include <string.h>

#define TEXT_COLUMN 0

typedef struct {
  FwSuggestFunc func;
  gpointer data;
} SuggestClosure;

static void
on_typed(GtkEntry *entry, const SuggestClosure *closure)
{
  GtkEntryCompletion *completion = gtk_entry_get_completion(entry);
  GtkListStore *store = GTK_LIST_STORE(gtk_entry_completion_get_model(completion));
  const char *typed = gtk_editable_get_text(GTK_EDITABLE(entry));
  g_autoptr(GPtrArray) values = closure->func(typed, closure->data);

  gtk_list_store_clear(store);

  /* A list that only repeats the entry would be in the way. */
  if (values->len == 1 && strcmp(typed, values->pdata[0]) == 0)
    return;
  for (guint i = 0; i < values->len; i++)
    gtk_list_store_insert_with_values(store, NULL, -1, TEXT_COLUMN, values->pdata[i], -1);
}

/* The store holds only matches. GTK's own test would hide those that do not start with the key. */
static gboolean
match_all(GtkEntryCompletion *completion, const char *key, GtkTreeIter *iter, gpointer data)
{
  return TRUE;
}

void
fw_entry_suggest(GtkEntry *entry, FwSuggestFunc func, gpointer data)
{
  g_autoptr(GtkEntryCompletion) completion = gtk_entry_completion_new();
  g_autoptr(GtkListStore) store = gtk_list_store_new(1, G_TYPE_STRING);
  SuggestClosure *closure = g_new(SuggestClosure, 1);

  *closure = (SuggestClosure){.func = func, .data = data};
  gtk_entry_completion_set_model(completion, GTK_TREE_MODEL(store));
  gtk_entry_completion_set_text_column(completion, TEXT_COLUMN);
  /* The completion lives as long as the entry, and frees the closure. */
  gtk_entry_completion_set_match_func(completion, match_all, closure, g_free);

  /* Connecting first fills the store before the completion's own handler reads it. */
  g_signal_connect(entry, "changed", G_CALLBACK(on_typed), closure);
  gtk_entry_set_completion(entry, completion);
}

#include "ui/filter/text-history.h"

#include <string.h>

/* A longer pause between two keys starts a new step. */
#define TYPING_PAUSE_US G_USEC_PER_SEC

struct FwTextHistory {
  GPtrArray *steps; /* of text; never empty */
  guint position;
  gint64 last_typed_us; /* 0 if the last change was not typed */
};

FwTextHistory *
fw_text_history_new(void)
{
  FwTextHistory *history = g_new0(FwTextHistory, 1);

  history->steps = g_ptr_array_new_with_free_func(g_free);
  g_ptr_array_add(history->steps, g_strdup(""));
  return history;
}

void
fw_text_history_free(FwTextHistory *history)
{
  g_ptr_array_unref(history->steps);
  g_free(history);
}

static const char *
current_text(const FwTextHistory *history)
{
  return history->steps->pdata[history->position];
}

gboolean
fw_text_history_add(FwTextHistory *history, const char *text, gboolean is_typing)
{
  gint64 now = g_get_monotonic_time();
  gboolean continues_typing = is_typing && now - history->last_typed_us < TYPING_PAUSE_US;

  history->last_typed_us = is_typing ? now : 0;
  if (strcmp(text, current_text(history)) == 0)
    return continues_typing;

  /* Further typing overwrites the current step, but never the empty first one. */
  if (!continues_typing || history->position == 0)
    history->position++;
  g_ptr_array_set_size(history->steps, (int)history->position);
  g_ptr_array_add(history->steps, g_strdup(text));
  return continues_typing;
}

gboolean
fw_text_history_can_undo(const FwTextHistory *history)
{
  return history->position > 0;
}

gboolean
fw_text_history_can_redo(const FwTextHistory *history)
{
  return history->position + 1 < history->steps->len;
}

const char *
fw_text_history_undo(FwTextHistory *history)
{
  g_assert(fw_text_history_can_undo(history));
  history->position--;
  return current_text(history);
}

const char *
fw_text_history_redo(FwTextHistory *history)
{
  g_assert(fw_text_history_can_redo(history));
  history->position++;
  return current_text(history);
}

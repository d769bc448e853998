/* A watchpoint's hit in a block that had been freed. One such hit is proof enough. The hits are
 * grouped by the code that they are blamed on. */
#include "analysis/findings/checks.h"
#include "analysis/findings/words.h"
#include "analysis/watch/blame.h"
#include "analysis/watch/hits.h"
#include "base/text.h"

#define MAX_FINDINGS 3
#define FREED_CLAUSE "freed >= 0"

static char *
make_sentence(const FwSelection *selection, guint32 sample, guint64 n_hits)
{
  const FwProfile *profile = selection->profile;
  guint32 free_stack = fw_profile_free_stack(profile, sample);
  g_autofree char *code = fw_prose_code(fw_blamed_frame(profile, profile->stack[sample]));
  g_autofree char *name = fw_prose_name(selection->event->name);
  g_autofree char *count = fw_format_count(n_hits);
  g_autofree char *freer = NULL;

  if (free_stack == 0)
    return g_strdup_printf(ngettext("%s makes %s access to %s after its block was freed.",
                                    "%s makes %s accesses to %s after its block was freed.",
                                    n_hits),
                           code, count, name);
  freer = fw_prose_code(fw_blamed_frame(profile, free_stack));
  return g_strdup_printf(ngettext("%s makes %s access to %s after %s has freed its block.",
                                  "%s makes %s accesses to %s after %s has freed its block.",
                                  n_hits),
                         code, count, name, freer);
}

static void
add_finding(FwSearch *search, const FwSelection *selection, guint32 sample, guint64 n_hits)
{
  guint32 stack = selection->profile->stack[sample];
  const FwFrame *frame = fw_blamed_frame(selection->profile, stack);
  g_autofree char *writer = fw_writer_clause(selection->profile, stack);

  fw_search_add(
      search, selection,
      (FwFinding){
          .kind = "use-after-free",
          .title = _("Use after free"),
          .subject = g_strdup(frame->symbol->name),
          .sentence = make_sentence(selection, sample, n_hits),
          .evidence = fw_describe_evidence(selection, n_hits),
          .advice = _("Clear the pointer where the block is freed, or free the block later."),
          .part = n_hits,
          .whole = selection->n_samples,
          .measure = g_strdup(_("of the hits")),
          .n_samples = n_hits,
          .rank = 1, /* a fault matters more than any cost */
          .view = "hits",
          .filter = fw_filter_join(FREED_CLAUSE, writer),
          .function = frame->symbol,
          .file = frame->file,
          .line = frame->line,
      });
}

static void
check_watchpoint(FwSearch *search, const FwSelection *selection)
{
  g_autoptr(FwSelection) freed = fw_selection_narrow(selection, FREED_CLAUSE, selection->event);
  g_autoptr(FwTable) writers = fw_writers_table(freed, (FwHitOptions){0});

  for (guint row = 0; row < MIN(writers->n_rows, MAX_FINDINGS); row++) {
    guint32 sample = fw_hits_sample_of_row(writers, row);

    if (selection->profile->stack[sample] != 0)
      add_finding(search, selection, sample, fw_writers_count_hits(writers, row));
  }
}

void
fw_check_use_after_free(FwSearch *search)
{
  gboolean lacks_heap = FALSE;

  for (guint i = 0; i < search->selections->len; i++) {
    const FwSelection *selection = search->selections->pdata[i];

    if (fw_watch_has_values(&selection->event->watch))
      check_watchpoint(search, selection);
    lacks_heap |= selection->event->watch.n_pointers > 0 && !selection->profile->heap;
  }
  if (lacks_heap)
    fw_search_remark(search, FW_OUTCOME_UNKNOWN,
                     _("Whether a watched block had been freed is not known. Record with --heap."));
}

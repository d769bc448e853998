#include "base/bulk.h"

#include "base/cancel.h"

#include <sys/mman.h>

#define HUGE_PAGE_BYTES (2UL * 1024 * 1024)
/* Fewer items than this are not worth starting a thread for. */
#define LEAST_PART_ITEMS 65536

/* Returns @items. */
static gpointer
ask_for_huge_pages(char *items, gsize bytes)
{
  /* madvise(2) needs the start of a page. */
  gsize into_page = GPOINTER_TO_SIZE(items) % getpagesize();

  if (bytes >= HUGE_PAGE_BYTES)
    madvise(items - into_page, into_page + bytes, MADV_HUGEPAGE);
  return items;
}

gpointer
fw_bulk_alloc(gsize n_items, gsize item_bytes)
{
  return ask_for_huge_pages(g_malloc0_n(MAX(n_items, 1), item_bytes), n_items * item_bytes);
}

gpointer
fw_bulk_resize(gpointer items, gsize n_items, gsize item_bytes)
{
  return ask_for_huge_pages(g_realloc_n(items, n_items, item_bytes), n_items * item_bytes);
}

guint
fw_bulk_parts(gsize n_items)
{
  gsize most = MIN(g_get_num_processors(), FW_MAX_PARTS);

  return CLAMP(n_items / LEAST_PART_ITEMS, 1, most);
}

typedef struct {
  FwPartFunc func;
  gpointer data;
  guint number;
  gsize from, to;
  const FwCancel *cancel;
  GThread *thread;
} Part;

static gpointer
run_part(gpointer data)
{
  const Part *part = data;

  fw_cancel_swap(part->cancel);
  part->func(part->data, part->number, part->from, part->to);
  return NULL;
}

void
fw_bulk_run(gsize n_items, guint n_parts, FwPartFunc func, gpointer data)
{
  gsize alignment = n_items >= LEAST_PART_ITEMS ? FW_PART_ALIGNMENT : 1;
  gsize each = (n_items / n_parts / alignment + 1) * alignment;
  Part parts[FW_MAX_PARTS];

  for (guint i = 1; i < n_parts; i++) {
    parts[i] = (Part){
        .func = func,
        .data = data,
        .number = i,
        .from = MIN(i * each, n_items),
        .to = MIN((i + 1) * each, n_items),
        .cancel = fw_cancel_current(),
    };
    parts[i].thread = g_thread_new("part", run_part, &parts[i]);
  }
  func(data, 0, 0, MIN(each, n_items));
  for (guint i = 1; i < n_parts; i++)
    g_thread_join(parts[i].thread);
}

#include "ui/session/pages.h"

#include "analysis/memory/memory.h"
#include "analysis/watch/watchpoints.h"
#include "ui/chart/chart-view.h"
#include "ui/code/code-view.h"
#include "ui/flame/flame-view.h"
#include "ui/functions/functions-view.h"
#include "ui/heap/heap-view.h"
#include "ui/memory/memory-view.h"
#include "ui/summary/summary-view.h"
#include "ui/tree/tree-view.h"
#include "ui/waits/waits-view.h"
#include "ui/watch/watch-view.h"
#include "views/registry.h"

#define VIEWS(...) ((const char *const[]){__VA_ARGS__, NULL})

static GtkWidget *
create_summary(const FwPageContext *context)
{
  return fw_summary_view_new(context->document, context->output);
}

static gboolean
has_samples(const FwSelection *all)
{
  return all->n_samples > 0;
}

static GtkWidget *
create_flame(const FwPageContext *context)
{
  return GTK_WIDGET(fw_flame_view_new(context->document));
}

static void
get_flame_options(GtkWidget *widget, FwViewOptions *options)
{
  options->tree = fw_flame_view_get_options(FW_FLAME_VIEW(widget));
}

static GtkWidget *
create_chart(const FwPageContext *context)
{
  return fw_chart_view_new(context->document);
}

static void
get_chart_options(GtkWidget *widget, FwViewOptions *options)
{
  options->chart = fw_chart_view_get_options(FW_CHART_VIEW(widget));
}

static GtkWidget *
create_functions(const FwPageContext *context)
{
  return fw_functions_view_new(context->document);
}

static void
get_functions_options(GtkWidget *widget, FwViewOptions *options)
{
  options->tree.outline.hide_inlined = fw_functions_view_hides_inlined(FW_FUNCTIONS_VIEW(widget));
}

static GtkWidget *
create_tree(const FwPageContext *context)
{
  return fw_tree_view_new(context->document);
}

static void
get_tree_options(GtkWidget *widget, FwViewOptions *options)
{
  options->tree.outline = fw_tree_view_get_options(FW_TREE_VIEW(widget));
}

static GtkWidget *
create_code(const FwPageContext *context)
{
  return fw_code_view_new(context->document);
}

static void
get_code_options(GtkWidget *widget, FwViewOptions *options)
{
  options->code = fw_code_view_get_options(FW_CODE_VIEW(widget));
}

static GtkWidget *
create_waits(const FwPageContext *context)
{
  return fw_waits_view_new(context->document);
}

static void
show_waits_view(GtkWidget *widget, const char *view)
{
  fw_waits_view_show(FW_WAITS_VIEW(widget), view);
}

/* A session that has addresses only beside its main event opens on that event's flame graph. */
static gboolean
main_event_has_addresses(const FwSelection *all)
{
  return fw_event_has_addresses(all->event) && fw_profile_has_addresses(all->profile);
}

static GtkWidget *
create_memory(const FwPageContext *context)
{
  return GTK_WIDGET(fw_memory_view_new(context->document));
}

static void
show_memory_view(GtkWidget *widget, const char *view)
{
  fw_memory_view_show(FW_MEMORY_VIEW(widget), view);
}

static void
get_memory_options(GtkWidget *widget, FwViewOptions *options)
{
  options->heat = fw_memory_view_get_options(FW_MEMORY_VIEW(widget));
  options->layout = fw_memory_view_get_layout_options(FW_MEMORY_VIEW(widget));
}

static gboolean
has_watchpoints(const FwSelection *all)
{
  return fw_profile_has_watchpoints(all->profile);
}

static GtkWidget *
create_watchpoints(const FwPageContext *context)
{
  return fw_watch_view_new(context->document);
}

static gboolean
has_blocks(const FwSelection *all)
{
  return all->profile->heap && all->profile->heap->counts.kept > 0;
}

static GtkWidget *
create_heap(const FwPageContext *context)
{
  return fw_heap_view_new(context->document);
}

static void
show_heap_view(GtkWidget *widget, const char *view)
{
  fw_heap_view_show(FW_HEAP_VIEW(widget), view);
}

static void
get_heap_options(GtkWidget *widget, FwViewOptions *options)
{
  fw_heap_view_get_options(FW_HEAP_VIEW(widget), options);
}

static const FwPage pages[] = {
    {
        .name = "summary",
        .title = N_("Summary"),
        .icon = "fw-summary-symbolic",
        .create = create_summary,
        .views = VIEWS("summary", "findings"),
    },
    {
        .name = "flame",
        .title = N_("Flame Graph"),
        .icon = "fw-flame-symbolic",
        .need = has_samples,
        .create = create_flame,
        .views = VIEWS("flame"),
        .get_options = get_flame_options,
    },
    {
        .name = "functions",
        .title = N_("Functions"),
        .icon = "fw-functions-symbolic",
        .create = create_functions,
        .views = VIEWS("functions", "changes", "callers", "binaries", "processes"),
        .get_options = get_functions_options,
    },
    {
        .name = "tree",
        .title = N_("Call Tree"),
        .icon = "fw-tree-symbolic",
        .create = create_tree,
        .views = VIEWS("tree"),
        .get_options = get_tree_options,
    },
    {
        .name = "code",
        .title = N_("Code"),
        .icon = "fw-code-symbolic",
        .create = create_code,
        .views = VIEWS("code"),
        .get_options = get_code_options,
    },
    {
        .name = "chart",
        .title = N_("Timeline"),
        .icon = "fw-chart-symbolic",
        .needs_times = TRUE,
        .create = create_chart,
        .views = VIEWS("chart"),
        .get_options = get_chart_options,
    },
    {
        .name = "waiting",
        .title = N_("Waits"),
        .icon = "fw-waits-symbolic",
        .create = create_waits,
        .views = VIEWS("locks", "waits"),
        .show_view = show_waits_view,
    },
    {
        .name = "memory",
        .title = N_("Memory"),
        .icon = "fw-memory-symbolic",
        .need = main_event_has_addresses,
        .create = create_memory,
        .views = VIEWS("heatmap", "objects", "layout", "cachelines", "levels"),
        .show_view = show_memory_view,
        .get_options = get_memory_options,
    },
    {
        .name = "watch",
        .title = N_("Watchpoints"),
        .icon = "fw-watch-symbolic",
        .need = has_watchpoints,
        .create = create_watchpoints,
        .views = VIEWS("timeline", "hits", "writers"),
    },
    {
        .name = "heap",
        .title = N_("Heap"),
        .icon = "fw-heap-symbolic",
        .need = has_blocks,
        .create = create_heap,
        .views = VIEWS("heap", "allocations", "heap-flame"),
        .show_view = show_heap_view,
        .get_options = get_heap_options,
    },
    {0},
};

const FwPage *
fw_pages(void)
{
  return pages;
}

const FwPage *
fw_page_of_view(const char *view)
{
  for (const FwPage *page = pages; page->name; page++) {
    if (g_strv_contains(page->views, view))
      return page;
  }
  return NULL;
}

const FwPage *
fw_page_find(const char *name)
{
  for (const FwPage *page = pages; page->name; page++) {
    if (strcmp(page->name, name) == 0)
      return page;
  }
  return fw_page_of_view(name);
}

const char *
fw_page_get_shortcut(const FwPage *page)
{
  static const char *const keys[] = {"<Alt>1", "<Alt>2", "<Alt>3", "<Alt>4", "<Alt>5",
                                     "<Alt>6", "<Alt>7", "<Alt>8", "<Alt>9", "<Alt>0"};

  G_STATIC_ASSERT(G_N_ELEMENTS(pages) - 1 <= G_N_ELEMENTS(keys));
  return keys[page - pages];
}

const FwNeed *
fw_page_get_need(const FwPage *page)
{
  const FwView *view = fw_view_find(page->views[0]);

  return view ? view->need : NULL;
}

const FwPage *
fw_page_to_open(const FwSelection *all)
{
  const FwPage *chosen = &pages[0];

  for (const FwPage *page = pages; page->name; page++) {
    if (page->need && page->need(all))
      chosen = page;
  }
  return chosen;
}

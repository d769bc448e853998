#include "views/registry.h"

#include "analysis/allocations/distribution.h"
#include "analysis/allocations/sites-table.h"
#include "analysis/calls/binaries.h"
#include "analysis/calls/changes.h"
#include "analysis/calls/functions.h"
#include "analysis/calls/lines.h"
#include "analysis/calls/tree-table.h"
#include "analysis/findings/findings-table.h"
#include "analysis/memory/layout-table.h"
#include "analysis/memory/levels.h"
#include "analysis/memory/objects.h"
#include "analysis/memory/sharing.h"
#include "analysis/tables/processes.h"
#include "analysis/tables/samples.h"
#include "analysis/tables/threads.h"
#include "analysis/waits/wait-tables.h"
#include "analysis/watch/hits.h"
#include "render/chart-picture.h"
#include "render/flame.h"
#include "render/heap-picture.h"
#include "render/heatmap.h"
#include "render/layout.h"
#include "render/timeline.h"

static FwPicture *
flame_picture(FwSelection *selection, const FwViewOptions *options, GError **error)
{
  return fw_flame_picture(selection, options->tree);
}

static void
choose_flame_colour(FwViewOptions *options, guint index)
{
  options->tree.colour = index;
}

/* By FwFlameColour. */
static const char *const flame_colour_names[] = {"kind", "binary", "level", NULL};

static const FwViewColours flame_colours = {
    .names = flame_colour_names,
    .choose = choose_flame_colour,
};

static FwTable *
tree_table(FwSelection *selection, const FwViewOptions *options, GError **error)
{
  FwTable *table = fw_tree_table_new_open(selection, options->tree.outline, options->least_percent);

  if (options->least_percent > 0)
    table->note = fw_table_keep(
        table, g_strdup_printf(_("Calls below %g%% are left out. --min-percent 0 shows all."),
                               options->least_percent));
  return table;
}

static FwTable *
functions_table(FwSelection *selection, const FwViewOptions *options, GError **error)
{
  return fw_functions_table_full(selection, options->tree.outline.hide_inlined);
}

static FwTable *
lines_table(FwSelection *selection, const FwViewOptions *options, GError **error)
{
  return fw_lines_table(selection, options->code.source_folder);
}

static FwTable *
code_table(FwSelection *selection, const FwViewOptions *options, GError **error)
{
  return fw_listing_table(selection, options->code, error);
}

static FwPicture *
chart_picture(FwSelection *selection, const FwViewOptions *options, GError **error)
{
  return fw_chart_picture(selection, &options->chart, error);
}

static FwPicture *
heatmap_picture(FwSelection *selection, const FwViewOptions *options, GError **error)
{
  return fw_heatmap_picture(selection, options->heat);
}

static void
choose_heatmap_colour(FwViewOptions *options, guint index)
{
  options->heat.colour = index;
}

static const FwViewColours heatmap_colours = {
    .names = fw_heat_colour_names,
    .choose = choose_heatmap_colour,
};

static FwTable *
layout_table(FwSelection *selection, const FwViewOptions *options, GError **error)
{
  return fw_layout_table(selection, options->layout, error);
}

static FwPicture *
layout_picture(FwSelection *selection, const FwViewOptions *options, GError **error)
{
  return fw_layout_picture(selection, options->layout, error);
}

static FwPicture *
timeline_picture(FwSelection *selection, const FwViewOptions *options, GError **error)
{
  return fw_timeline_picture(selection);
}

static FwTable *
hits_table(FwSelection *selection, const FwViewOptions *options, GError **error)
{
  return fw_hits_table(selection, options->hits);
}

static FwTable *
writers_table(FwSelection *selection, const FwViewOptions *options, GError **error)
{
  return fw_writers_table(selection, options->hits);
}

static FwTable *
allocations_table(FwSelection *selection, const FwViewOptions *options, GError **error)
{
  if (options->layout.object)
    return fw_heap_distribution_table(selection, options->layout.object, error);
  return fw_allocations_table(selection, options->measure);
}

static FwPicture *
heap_picture(FwSelection *selection, const FwViewOptions *options, GError **error)
{
  return fw_heap_picture(selection, options->heap_from_ns, options->heap_to_ns);
}

static FwFindings *
find_findings(FwSelection *selection, const FwViewOptions *options)
{
  return fw_findings_new(selection, options->only_this_event, NULL, NULL);
}

static FwTable *
findings_table(FwSelection *selection, const FwViewOptions *options, GError **error)
{
  g_autoptr(FwFindings) findings = find_findings(selection, options);

  return fw_findings_table(findings);
}

static const FwView views[] = {
    {
        .name = "summary",
        .title = N_("Summary"),
        .table = fw_events_table,
        .summary = fw_summary_new,
    },
    {
        .name = "findings",
        .title = N_("Findings"),
        .table_with_options = findings_table,
        .findings = find_findings,
    },
    {
        .name = "flame",
        .title = N_("Flame Graph"),
        .picture = flame_picture,
        .svg_label = N_("Flame Graph as _SVG…"),
        .png_label = N_("Flame Graph as _PNG…"),
        .colours = &flame_colours,
        .draws_call_tree = TRUE,
        .follows_transforms = TRUE,
    },
    {
        .name = "tree",
        .title = N_("Call Tree"),
        .table_with_options = tree_table,
        .can_hide_inlined = TRUE,
        .follows_transforms = TRUE,
    },
    {
        .name = "functions",
        .title = N_("Functions"),
        .table_with_options = functions_table,
        .can_hide_inlined = TRUE,
        .follows_transforms = TRUE,
    },
    {
        .name = "lines",
        .title = N_("Source Lines"),
        .table_with_options = lines_table,
    },
    {
        .name = "code",
        .title = N_("Code"),
        .table_with_options = code_table,
    },
    {
        .name = "binaries",
        .title = N_("Binaries"),
        .table = fw_binaries_table,
    },
    {
        .name = "processes",
        .title = N_("Processes"),
        .table = fw_processes_table,
    },
    {
        .name = "threads",
        .title = N_("Threads"),
        .table = fw_threads_table,
    },
    {
        .name = "locks",
        .title = N_("Locks"),
        .need = &fw_need_waits,
        .table = fw_locks_table,
    },
    {
        .name = "waits",
        .title = N_("Waits"),
        .need = &fw_need_waits,
        .table = fw_waits_table,
    },
    {
        .name = "chart",
        .title = N_("Timeline"),
        .picture = chart_picture,
        .svg_label = N_("_Timeline as SVG…"),
        .png_label = N_("T_imeline as PNG…"),
        .follows_transforms = TRUE,
    },
    {
        .name = "heap",
        .title = N_("Heap"),
        .need = &fw_need_heap,
        .picture = heap_picture,
        .svg_label = N_("He_ap as SVG…"),
        .png_label = N_("Heap as PN_G…"),
        .shows_all_measures = TRUE,
    },
    {
        .name = "allocations",
        .title = N_("Allocations"),
        .need = &fw_need_heap,
        .table_with_options = allocations_table,
        .shows_all_measures = TRUE,
    },
    {
        .name = "heatmap",
        .title = N_("Heatmap"),
        .need = &fw_need_addresses,
        .picture = heatmap_picture,
        .svg_label = N_("_Heatmap as SVG…"),
        .png_label = N_("H_eatmap as PNG…"),
        .colours = &heatmap_colours,
    },
    {
        .name = "levels",
        .title = N_("Memory Levels"),
        .need = &fw_need_addresses,
        .table = fw_levels_table,
    },
    {
        .name = "objects",
        .title = N_("Data Objects"),
        .need = &fw_need_addresses,
        .table = fw_objects_table,
    },
    {
        .name = "layout",
        .title = N_("Layout"),
        .need = &fw_need_addresses,
        .table_with_options = layout_table,
        .picture = layout_picture,
        .svg_label = N_("_Layout as SVG…"),
        .png_label = N_("L_ayout as PNG…"),
    },
    {
        .name = "cachelines",
        .title = N_("Cache Lines"),
        .need = &fw_need_addresses,
        .table = fw_cachelines_table,
    },
    {
        .name = "timeline",
        .title = N_("Watchpoints"),
        .need = &fw_need_watchpoint,
        .picture = timeline_picture,
        .svg_label = N_("_Watchpoints as SVG…"),
        .png_label = N_("Watchp_oints as PNG…"),
    },
    {
        .name = "hits",
        .title = N_("Watchpoint Hits"),
        .need = &fw_need_watchpoint,
        .table_with_options = hits_table,
    },
    {
        .name = "writers",
        .title = N_("Watchpoint Writers"),
        .need = &fw_need_watchpoint,
        .table_with_options = writers_table,
    },
    {
        .name = "samples",
        .title = N_("Samples"),
        .table = fw_samples_table,
    },
    {
        .name = "changes",
        .title = N_("Changes"),
        .table = fw_changes_table,
        .needs_baseline = TRUE,
        .follows_transforms = TRUE,
    },
    {0},
};

const FwView *
fw_views(void)
{
  return views;
}

const FwView *
fw_view_find(const char *name)
{
  for (const FwView *view = views; view->name; view++) {
    if (strcmp(view->name, name) == 0)
      return view;
  }
  return NULL;
}

GStrv
fw_view_names(FwViewPredicate is_wanted)
{
  g_autoptr(GStrvBuilder) names = g_strv_builder_new();

  for (const FwView *view = views; view->name; view++) {
    if (is_wanted(view))
      g_strv_builder_add(names, view->name);
  }
  return g_strv_builder_end(names);
}

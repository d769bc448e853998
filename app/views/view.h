/* A view is a named way to show a selection: as a table, as a picture, or as both. The command
 * line, the exports and the window know a view only through this description. Any thread.
 *
 * To show one, pick its samples with fw_view_select(), and make its table or picture from those. */
#pragma once

#include "analysis/calls/tree.h"
#include "analysis/code/listing-table.h"
#include "analysis/findings/findings.h"
#include "analysis/memory/heatmap.h"
#include "analysis/memory/layout.h"
#include "analysis/summary/summary.h"
#include "analysis/tables/table-order.h"
#include "analysis/waits/chart-options.h"
#include "analysis/watch/hits.h"
#include "views/needs.h"

/* What the user can choose about a view. All zeros are the defaults, and each view reads only the
 * members that concern it. */
typedef struct {
  gboolean only_this_event; /* the user named the event, so the view may not turn to another */
  FwSort sort;              /* of any table */
  FwMeasure measure;        /* of the heap, for a view that has `shows_all_measures` */
  double heap_from_ns, heap_to_ns; /* of its chart, since the start; both are 0 for all */
  FwTreeOptions tree;
  double least_percent; /* the call tree as a table leaves out the rows that cost less */
  FwHeatOptions heat;
  FwLayoutOptions layout;
  FwCodeViewOptions code;
  FwChartOptions chart;
  FwHitOptions hits;
} FwViewOptions;

/* The values that `--colour` takes for a picture. */
typedef struct {
  const char *const *names; /* ends with NULL */
  void (*choose)(FwViewOptions *options, guint index);
} FwViewColours;

/* Defined in render/paint.h, which those who only make tables do not need. */
struct FwPicture;

typedef struct {
  const char *name;   /* as in `--view` */
  const char *title;  /* untranslated */
  const FwNeed *need; /* NULL if any session will do */

  /* A view that has a table sets one of these two. */
  FwTable *(*table)(FwSelection *selection);
  FwTable *(*table_with_options)(FwSelection *selection, const FwViewOptions *options,
                                 GError **error);
  /* Optional. Text and JSON show this in place of the table; a CSV file can hold only a table. */
  FwSummary *(*summary)(FwSelection *selection);
  /* Optional. Text shows these as paragraphs, in place of a table that is not to be sorted. */
  FwFindings *(*findings)(FwSelection *selection, const FwViewOptions *options);
  gboolean follows_transforms;
  gboolean can_hide_inlined; /* its table follows that option of the call tree */
  /* It takes all of the heap's blocks, and the measure among its options. Any other view gets a
   * selection from fw_heap_measure(). */
  gboolean shows_all_measures;
  gboolean needs_baseline; /* it exists only while two selections are compared */

  /* A view that has a picture sets this and both labels. */
  struct FwPicture *(*picture)(FwSelection *selection, const FwViewOptions *options,
                               GError **error);
  const char *svg_label; /* for the Export menu; untranslated, with a mnemonic */
  const char *png_label;
  const FwViewColours *colours; /* or NULL */
  /* The picture is of the call tree. So it can show a baseline and be weighed by latency, and the
   * same data can be exported as stacks. */
  gboolean draws_call_tree;
} FwView;

gboolean fw_view_has_table(const FwView *view);
gboolean fw_view_has_picture(const FwView *view);

/* Whether the session of @selection has what @view needs. */
gboolean fw_view_is_available(const FwView *view, const FwSelection *selection);

/* The samples that @view shows for the filter of @selection. If the session lacks what the view
 * needs, the error says what to record. */
FwSelection *fw_view_select(const FwView *view, FwSelection *selection,
                            const FwViewOptions *options, GError **error);

/* A printable line that says where the view's data is from, or NULL if that needs no saying. */
char *fw_view_describe_source(const FwView *view, const FwSelection *selection);

/* @view must have a table. */
FwTable *fw_view_make_table(const FwView *view, FwSelection *selection,
                            const FwViewOptions *options, GError **error);

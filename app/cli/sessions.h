/* How the subcommands open a session, and write a view of it. Only the main thread. */
#pragma once

#include "export/export.h"

/* Which samples to take from which session. */
typedef struct {
  const char *path;
  char *filter;      /* owned; or NULL */
  const char *event; /* or NULL for the first that has matches */
  gboolean hides_idle;
  /* A measure chooses the heap. It is applied when a view picks its samples. */
  gboolean has_measure;
  FwMeasure measure;
  FwTransforms *transforms; /* owned; or NULL */
  /* Without @event, this takes the event that can be compared with one of another session. */
  const FwEvent *comparable_with;
} FwQuery;

void fw_query_clear(FwQuery *query);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FwQuery, fw_query_clear)

FwSelection *fw_open_selection(const FwQuery *query, GError **error);

/* Lets the view of @export pick its samples from @selection, which is the result of @query. Where
 * the view says what the source of its data is, this prints that, and what is estimated. It notes
 * in the options of @export whether the event was named, and the measure. */
FwSelection *fw_select_for_export(FwExport *export, const FwQuery *query, FwSelection *selection,
                                  GError **error);

void fw_print_warnings(const FwSelection *selection);

/* @output is a file, a pipe or a device, or "-" for standard output. */
gboolean fw_write_output(const FwExport *export, FwSelection *selection, const char *session,
                         const char *output, gboolean replace, GError **error);

/* The options that `report`, `export` and `diff` share. Only the main thread. */
#pragma once

#include "cli/options.h"
#include "cli/sessions.h"
#include "cli/transform-options.h"
#include "views/registry.h"

#define FW_EVENT_OPTION                                                                            \
  {                                                                                                \
    .name = "event", .letter = 'e', .argument = "NAME",                                            \
    .help = N_("An event or wall-clock; by default the first with matching samples")               \
  }
#define FW_FILTER_OPTION                                                                           \
  {                                                                                                \
    .name = "filter", .argument = "EXPR", .help = N_("Only the samples that match; repeatable")    \
  }
#define FW_HIDE_IDLE_OPTION                                                                        \
  {                                                                                                \
    .name = "hide-idle", .help = N_("Leave out the waits of threads that have nothing to do")      \
  }
#define FW_OBJECT_OPTION                                                                           \
  {                                                                                                \
    .name = "object", .argument = "NAME",                                                          \
    .help = N_("The variable or heap site that a layout shows, or whose blocks are listed")        \
  }
#define FW_MEASURE_OPTION                                                                          \
  {                                                                                                \
    .name = "measure", .argument = "WHAT",                                                         \
    .help = N_("Weigh the heap by allocated, peak, end or count")                                  \
  }
#define FW_LIMIT_OPTION                                                                            \
  {                                                                                                \
    .name = "limit", .letter = 'n', .argument = "ROWS",                                            \
    .help = N_("Show only so many rows of text")                                                   \
  }
#define FW_SORT_OPTION                                                                             \
  {                                                                                                \
    .name = "sort", .argument = "COLUMN",                                                          \
    .help = N_("Order a table by a heading or a CSV key; figures from the largest")                \
  }
#define FW_REVERSE_OPTION                                                                          \
  {                                                                                                \
    .name = "reverse", .help = N_("Turn the order of --sort around")                               \
  }

/* The first options of `report` and `export`. Each describes the first two in its own words. The
 * others make the query. */
enum {
  FW_OPTION_VIEW,
  FW_OPTION_FORMAT,
  FW_OPTION_EVENT,
  FW_OPTION_FILTER,
  FW_OPTION_HIDE_IDLE,
  FW_OPTION_MEASURE,
  FW_OPTION_MERGE,
  FW_OPTION_COLLAPSE,
  FW_OPTION_HIDE_INTERPRETER,
  FW_FIRST_OWN_OPTION
};

#define FW_QUERY_OPTIONS                                                                           \
  [FW_OPTION_EVENT] = FW_EVENT_OPTION, [FW_OPTION_FILTER] = FW_FILTER_OPTION,                      \
  [FW_OPTION_HIDE_IDLE] = FW_HIDE_IDLE_OPTION, [FW_OPTION_MEASURE] = FW_MEASURE_OPTION,            \
  [FW_OPTION_MERGE] = FW_MERGE_OPTION, [FW_OPTION_COLLAPSE] = FW_COLLAPSE_OPTION,                  \
  [FW_OPTION_HIDE_INTERPRETER] = FW_HIDE_INTERPRETER_OPTION

/* Reads one of FW_QUERY_OPTIONS into @query. */
gboolean fw_take_query_option(guint option, const char *value, FwQuery *query, GError **error);

/* Reads `--view`, which may name any view that @is_offered accepts. */
gboolean fw_parse_view(const char *text, FwViewPredicate is_offered, const FwView **view,
                       GError **error);

/* The names of those views for the help, as in "flame, heatmap or timeline". */
char *fw_list_views(FwViewPredicate is_offered);

/* Reads `--format`, which may name any format that holds one of @contents. */
gboolean fw_parse_format(const char *text, FwContent contents, FwFormat *format, GError **error);

/* Sets @format from the ending of @path, if that names one of the same formats. */
gboolean fw_guess_format(const char *path, FwContent contents, FwFormat *format);

gboolean fw_parse_limit(const char *text, guint *max_rows, GError **error);

/* Reads `--measure` into @query. */
gboolean fw_parse_measure(const char *text, FwQuery *query, GError **error);

/* Refuses `--measure` with a view that would ignore it. */
gboolean fw_check_measure_option(const FwExport *export, const FwQuery *query, GError **error);

/* Refuses `--object` with a view that would ignore it. */
gboolean fw_check_object_option(const FwExport *export, GError **error);

/* Refuses `--sort` where no table is written, and `--reverse` without it. */
gboolean fw_check_sort_option(const FwExport *export, GError **error);

#include "cli/view-options.h"

gboolean
fw_parse_view(const char *text, FwViewPredicate is_offered, const FwView **view, GError **error)
{
  g_auto(GStrv) names = fw_view_names(is_offered);
  guint choice;

  if (!fw_parse_choice("--view", text, (const char *const *)names, &choice, error))
    return FALSE;
  *view = fw_view_find(names[choice]);
  return TRUE;
}

char *
fw_list_views(FwViewPredicate is_offered)
{
  g_auto(GStrv) names = fw_view_names(is_offered);
  guint n_names = g_strv_length(names);
  g_autofree char *last = g_steal_pointer(&names[n_names - 1]);
  g_autofree char *others = g_strjoinv(", ", names);

  /* Translators: a list of names with commas, and then the last name. */
  return g_strdup_printf(_("%s or %s"), others, last);
}

gboolean
fw_parse_format(const char *text, FwContent contents, FwFormat *format, GError **error)
{
  g_auto(GStrv) names = fw_format_names(contents);
  guint choice;

  if (!fw_parse_choice("--format", text, (const char *const *)names, &choice, error))
    return FALSE;
  return fw_format_find(names[choice], format);
}

gboolean
fw_guess_format(const char *path, FwContent contents, FwFormat *format)
{
  const char *dot = strrchr(path, '.');

  if (!dot)
    return FALSE;
  /* These are the names that pprof gives its own files. */
  if (g_str_has_suffix(path, ".pb.gz") || g_str_has_suffix(path, ".pprof.gz"))
    return fw_parse_format("pprof", contents, format, NULL);
  if (g_ascii_strcasecmp(dot, ".htm") == 0)
    return fw_parse_format("html", contents, format, NULL);
  return fw_parse_format(dot + 1, contents, format, NULL);
}

gboolean
fw_parse_limit(const char *text, guint *max_rows, GError **error)
{
  guint64 number;

  if (!fw_parse_number("--limit", text, 1, G_MAXINT32, &number, error))
    return FALSE;
  *max_rows = number;
  return TRUE;
}

gboolean
fw_parse_measure(const char *text, FwQuery *query, GError **error)
{
  query->has_measure = TRUE;
  return fw_parse_choice("--measure", text, fw_measure_names, &query->measure, error);
}

gboolean
fw_check_measure_option(const FwExport *export, const FwQuery *query, GError **error)
{
  const FwView *view = export->view;
  gboolean has_own_data = view->need && view->need != &fw_need_heap;

  if (query->has_measure && (view->summary || view->findings || has_own_data))
    return fw_fail(error, FW_ERROR_INVALID,
                   _("--measure does not change the view %s. Choose one that adds up the heap, "
                     "such as --view allocations or functions."),
                   view->name);
  return TRUE;
}

/* Checks one `--filter`, so that an error points into that one, and adds it to @filter. */
static gboolean
parse_filter_option(const char *text, char **filter, GError **error)
{
  g_autoptr(FwFilter) parsed = fw_filter_parse_marked(text, error);

  if (!parsed)
    return FALSE;
  fw_append_filter(filter, text);
  return TRUE;
}

gboolean
fw_check_sort_option(const FwExport *export, GError **error)
{
  FwSort sort = export->options.sort;

  if (sort.is_reversed && !sort.column)
    return fw_fail(error, FW_ERROR_INVALID, _("--reverse needs a column. Add --sort COLUMN."));
  if (sort.column && fw_format_content(export->format) != FW_CONTENT_TABLE)
    return fw_fail(error, FW_ERROR_INVALID,
                   _("--sort is for a table. Use --format text, csv or json."));
  if (sort.column && fw_export_is_summary(export))
    return fw_fail(error, FW_ERROR_INVALID,
                   _("--sort is for a table. Choose one, such as --view functions."));
  return TRUE;
}

gboolean
fw_check_object_option(const FwExport *export, GError **error)
{
  if (export->options.layout.object && export->view != fw_view_find("layout") &&
      export->view != fw_view_find("allocations"))
    return fw_fail(error, FW_ERROR_INVALID,
                   _("--object is for --view layout or allocations. To narrow another view to an "
                     "object, use --filter 'data_object == \"NAME\"'."));
  return TRUE;
}

gboolean
fw_take_query_option(guint option, const char *value, FwQuery *query, GError **error)
{
  switch (option) {
  case FW_OPTION_EVENT:
    query->event = value;
    return TRUE;
  case FW_OPTION_FILTER:
    return parse_filter_option(value, &query->filter, error);
  case FW_OPTION_HIDE_IDLE:
    query->hides_idle = TRUE;
    return TRUE;
  case FW_OPTION_MEASURE:
    return fw_parse_measure(value, query, error);
  case FW_OPTION_MERGE:
    fw_add_transform(&query->transforms, FW_MERGE_FUNCTION, value);
    return TRUE;
  case FW_OPTION_HIDE_INTERPRETER:
    fw_add_transform(&query->transforms, FW_HIDE_INTERPRETER, "");
    return TRUE;
  case FW_OPTION_COLLAPSE:
    fw_add_transform(&query->transforms, FW_COLLAPSE_LIBRARY, value);
    return TRUE;
  default:
    g_assert_not_reached();
  }
}

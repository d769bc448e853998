#include "model/data.h"

const char *const fw_data_kind_names[] = {
    [FW_DATA_VARIABLE] = NC_("table cell", "variable"),
    [FW_DATA_BINARY] = NC_("table cell", "binary"),
    [FW_DATA_BLOCK] = NC_("table cell", "allocation"),
    [FW_DATA_HEAP] = NC_("table cell", "heap"),
    [FW_DATA_STACK] = NC_("table cell", "stack"),
    [FW_DATA_FILE] = NC_("table cell", "file"),
    [FW_DATA_ANONYMOUS] = NC_("table cell", "anonymous"),
    [FW_DATA_KERNEL] = NC_("table cell", "kernel"),
};

char *
fw_data_name(const FwData *data, guint64 address)
{
  guint64 offset = data->base ? address - data->base : 0;
  char index[24] = "";

  if (data->stride)
    g_snprintf(index, sizeof index, "[%" G_GUINT64_FORMAT "]", offset / data->stride);
  else if (offset)
    g_snprintf(index, sizeof index, "+%" G_GUINT64_FORMAT, offset);
  return g_strconcat(data->object, data->path, index, data->rest, NULL);
}

gboolean
fw_data_name_is_within(const char *name, const char *whole)
{
  char next;

  if (*whole == '\0' || !g_str_has_prefix(name, whole))
    return FALSE;
  next = name[strlen(whole)];
  return next == '\0' || next == '.' || next == '[' || next == '+';
}

#include "model/data.h"

const char *const fw_data_kind_names[] = {"variable", "binary", "allocation", "heap",
                                          "stack",    "file",   "anonymous",  "kernel"};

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
  return *whole && g_str_has_prefix(name, whole) && strchr(".[+", name[strlen(whole)]);
}

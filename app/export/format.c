#include "export/format.h"

static const struct {
  const char *name;
  FwContent content;
} formats[FW_N_FORMATS] = {
    [FW_FORMAT_TEXT] = {.name = "text", .content = FW_CONTENT_TABLE},
    [FW_FORMAT_CSV] = {.name = "csv", .content = FW_CONTENT_TABLE},
    [FW_FORMAT_JSON] = {.name = "json", .content = FW_CONTENT_TABLE},
    [FW_FORMAT_FOLDED] = {.name = "folded", .content = FW_CONTENT_STACKS},
    [FW_FORMAT_PPROF] = {.name = "pprof", .content = FW_CONTENT_STACKS},
    [FW_FORMAT_SVG] = {.name = "svg", .content = FW_CONTENT_PICTURE},
    [FW_FORMAT_PNG] = {.name = "png", .content = FW_CONTENT_PICTURE},
    [FW_FORMAT_HTML] = {.name = "html", .content = FW_CONTENT_PAGE},
};

FwContent
fw_format_content(FwFormat format)
{
  return formats[format].content;
}

gboolean
fw_format_find(const char *name, FwFormat *format)
{
  for (guint i = 0; i < FW_N_FORMATS; i++) {
    if (strcmp(formats[i].name, name) == 0) {
      *format = i;
      return TRUE;
    }
  }
  return FALSE;
}

GStrv
fw_format_names(FwContent contents)
{
  g_autoptr(GStrvBuilder) names = g_strv_builder_new();

  for (guint i = 0; i < FW_N_FORMATS; i++) {
    if (formats[i].content & contents)
      g_strv_builder_add(names, formats[i].name);
  }
  return g_strv_builder_end(names);
}

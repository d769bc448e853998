/* libFuzzer: the filter and event parsers, and all that a parsed filter goes through. */
#include "events/attr.h"
#include "events/parse.h"
#include "filter/program.h"
#include "filter/rows.h"
#include "tests/fuzz/fuzz.h"

static void
try_filter(const char *text)
{
  g_autoptr(GError) error = NULL;
  g_autoptr(FwFilter) filter = fw_filter_parse_marked(text, &error);
  g_autofree char *printed = filter ? fw_filter_print(filter) : NULL;
  g_autoptr(FwFilter) again = printed ? fw_filter_parse(printed, NULL, NULL) : NULL;
  g_autofree char *reprinted = again ? fw_filter_print(again) : NULL;
  g_autoptr(FwRow) rows = filter ? fw_rows_new(filter) : NULL;
  g_autofree char *from_rows = rows ? fw_row_print(rows) : NULL;
  g_autoptr(FwProgram) program =
      filter
          ? fw_program_new(filter, (FwBasis){1}, &(FwKernelView){fw_kernel_fields("6.3"), "event"})
          : NULL;
  static struct fw_kernel_program exported;

  g_assert(filter ? !error : g_utf8_validate(error->message, -1, NULL));
  g_assert(g_strcmp0(printed, from_rows) == 0);
  g_assert(!printed || strlen(printed) > FW_FILTER_MAX_BYTES || g_strcmp0(printed, reprinted) == 0);
  if (program)
    fw_program_export(program, &exported);
}

static void
try_events(const char *text)
{
  static GPtrArray *pmus;
  g_auto(GStrv) names = fw_event_split(text);
  g_autoptr(GError) error = NULL;
  g_autoptr(FwEventSpec) spec = NULL;

  pmus = pmus ? pmus : fw_pmus_load("hybrid");
  spec = fw_event_parse(names[0], pmus, &error);
  g_assert(!spec != !error);
  for (guint i = 0; spec && i < spec->parts->len; i++)
    fw_attr_build(spec, &g_array_index(spec->parts, FwEventPart, i), &(FwAttrOptions){0});
}

int
LLVMFuzzerTestOneInput(const guint8 *data, size_t size)
{
  g_autofree char *text = g_strndup((const char *)data, size);

  /* An unknown event is slow to refuse, so only marked inputs are events. */
  if (text && text[0] == '@')
    try_events(text + 1);
  else if (text)
    try_filter(text);
  return 0;
}

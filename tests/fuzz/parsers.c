/* libFuzzer: the filter and event parsers, and all that a parsed filter goes through. */
#include "events/attr.h"
#include "events/parse.h"
#include "filter/program.h"
#include "filter/rows.h"
#include "tests/fuzz/fuzz.h"

/* The builder's rows and a second parse must both give the printed text again. */
static void
check_printing(const FwFilter *filter)
{
  g_autofree char *printed = fw_filter_print(filter);
  g_autoptr(FwRow) rows = fw_rows_new(filter);
  g_autofree char *from_rows = fw_row_print(rows);
  g_autoptr(FwFilter) again = fw_filter_parse(printed, NULL, NULL);
  g_autofree char *reprinted = again ? fw_filter_print(again) : NULL;

  g_assert(g_strcmp0(printed, from_rows) == 0);
  /* Printing adds spaces, which can make a filter too long to parse. */
  if (strlen(printed) <= FW_FILTER_MAX_BYTES)
    g_assert(g_strcmp0(printed, reprinted) == 0);
}

static void
compile_for_kernel(const FwFilter *filter)
{
  static struct fw_kernel_program exported;
  FwKernelView view = {.fields = fw_kernel_fields("6.3"), .event = "event"};
  g_autoptr(FwProgram) program = fw_program_new(filter, (FwBasis){.start_ns = 1}, &view);

  fw_program_export(program, &exported);
}

static void
try_filter(const char *text)
{
  g_autoptr(GError) error = NULL;
  g_autoptr(FwFilter) filter = fw_filter_parse_marked(text, &error);

  if (!filter) {
    g_assert(g_utf8_validate(error->message, -1, NULL));
    return;
  }
  g_assert(error == NULL);
  check_printing(filter);
  compile_for_kernel(filter);
}

static void
try_events(const char *text)
{
  static GPtrArray *pmus;
  g_auto(GStrv) names = fw_event_split(text);
  g_autoptr(GError) error = NULL;
  g_autoptr(FwEventSpec) spec = NULL;

  if (!pmus)
    pmus = fw_pmus_load("hybrid");
  spec = fw_event_parse(names[0], pmus, &error);
  if (!spec) {
    g_assert(error != NULL);
    return;
  }
  g_assert(error == NULL);
  for (guint i = 0; i < spec->parts->len; i++)
    fw_attr_build(spec, &g_array_index(spec->parts, FwEventPart, i), &(FwAttrOptions){0});
}

int
LLVMFuzzerTestOneInput(const guint8 *data, size_t size)
{
  g_autofree char *text = g_strndup((const char *)data, size);

  if (!text)
    return 0;
  /* An unknown event is slow to refuse, so only inputs that start with "@" are taken as events. */
  if (text[0] == '@')
    try_events(text + 1);
  else
    try_filter(text);
  return 0;
}

/* The tracing data holds a copy of tracefs's `format` file for each recorded tracepoint:
 *
 *   name: sched_switch
 *   ID: 316
 *   format:
 *     field:pid_t prev_pid;  offset:24;  size:4;  signed:1;
 *     ...
 *   print fmt: ...
 *
 * The binary framing around the copies has changed between versions, and nothing else in it is
 * needed. So each copy is found by its first line. */
#include "import/perf/tracing.h"

#define MAX_FORMAT_BYTES 8192

/* The copy for the tracepoint @name, from the number of its id to its last field; or NULL. */
static char *
find_format(FwCursor data, const char *name)
{
  g_autofree char *heading = g_strdup_printf("name: %s\nID: ", name);
  const guint8 *start = memmem(data.at, fw_cursor_left(&data), heading, strlen(heading));
  char *text, *end;

  if (!start)
    return NULL;
  data.at = start + strlen(heading);
  text = g_strndup((const char *)data.at, MIN(fw_cursor_left(&data), MAX_FORMAT_BYTES));
  end = strstr(text, "print fmt:");
  if (end)
    *end = '\0';
  return text;
}

static gboolean
find_field(const char *format, const char *name, FwTraceField *field)
{
  g_autofree char *label = g_strdup_printf(" %s;\toffset:", name);
  const char *size_label = ";\tsize:";
  char *text = strstr(format, label);

  if (!text)
    return FALSE;
  field->offset = g_ascii_strtoull(text + strlen(label), &text, 10);
  if (!g_str_has_prefix(text, size_label))
    return FALSE;
  field->size = g_ascii_strtoull(text + strlen(size_label), NULL, 10);
  return field->size > 0 && field->size <= sizeof(guint64);
}

static gboolean
find_fields(const char *text, FwSchedKind kind, FwSchedFormat *format)
{
  if (kind != FW_SCHED_SWITCH)
    return find_field(text, "common_flags", &format->common_flags) &&
           find_field(text, "pid", &format->pid);
  return find_field(text, "prev_pid", &format->prev_pid) &&
         find_field(text, "prev_state", &format->prev_state) &&
         find_field(text, "next_pid", &format->next_pid);
}

void
fw_tracing_read_formats(FwCursor data, FwSchedFormat *formats)
{
  static const char *const names[FW_N_SCHED] = {
      [FW_SCHED_SWITCH] = "sched_switch",
      [FW_SCHED_WAKING] = "sched_waking",
      [FW_SCHED_WAKEUP] = "sched_wakeup",
  };

  for (FwSchedKind kind = 0; fw_cursor_left(&data) > 0 && kind < FW_N_SCHED; kind++) {
    g_autofree char *text = find_format(data, names[kind]);
    FwSchedFormat format = {.is_known = TRUE};

    if (!text || !find_fields(text, kind, &format))
      continue;
    format.id = g_ascii_strtoull(text, NULL, 10);
    formats[kind] = format;
  }
}

#include "simulation/valgrind-log.h"

#include "base/text.h"

#define MAX_LINE_BYTES 1024

/* Each format takes the line that Valgrind wrote. Whatever is not listed is about the program's
 * own faults, which its exit status tells of. */
static const struct {
  const char *marker;
  const char *unless; /* the line goes on with this */
  const char *format;
  gboolean is_fatal;
} messages[] = {
    {.marker = "unhandled instruction bytes",
     .format = N_("The program met an instruction that Valgrind does not know (%s), and got "
                  "SIGILL. Build it without AVX-512 or -march=native, or record with --mem."),
     .is_fatal = TRUE},
    {.marker = "Max number of threads",
     .format = N_("Valgrind ended the program, which had too many threads at once (%s). Run it "
                  "with fewer, or record with --mem."),
     .is_fatal = TRUE},
    {.marker = "memory management: out of memory",
     .format = N_("Valgrind ran out of memory, and ended the program (%s). Give it a smaller "
                  "input, or record with --mem."),
     .is_fatal = TRUE},
    {.marker = "execve(0x",
     .format = N_("Valgrind ended a process whose exec had failed (%s). Mend the cause of that, "
                  "or record with --mem."),
     .is_fatal = TRUE},
    {.marker = "Unsupported clone() flags",
     .format = N_("Valgrind ended a process that made a child in a way that it does not know "
                  "(%s). Record with --mem instead."),
     .is_fatal = TRUE},
    /* It says that of ud2 too, with which a program asks for SIGILL. */
    {.marker = "valgrind: ",
     .unless = "Unrecognised instruction",
     .format = N_("Valgrind could not run the program (%s). Record with --mem instead."),
     .is_fatal = TRUE},
    {.marker = "unhandled amd64-linux syscall",
     .format = N_("Valgrind does not know a system call that the program made (%s). The call "
                  "failed, as it would on an older kernel.")},
};

struct FwValgrindLog {
  GString *line; /* the one that is not yet complete */
  /* For each message, the first line that had its marker, from there on; or NULL. */
  char *found[G_N_ELEMENTS(messages)];
};

FwValgrindLog *
fw_valgrind_log_new(void)
{
  FwValgrindLog *log = g_new0(FwValgrindLog, 1);

  log->line = g_string_new(NULL);
  return log;
}

void
fw_valgrind_log_free(FwValgrindLog *log)
{
  for (guint i = 0; i < G_N_ELEMENTS(messages); i++)
    g_free(log->found[i]);
  g_string_free(log->line, TRUE);
  g_free(log);
}

static void
end_line(FwValgrindLog *log)
{
  const char *line = g_strchomp(log->line->str);

  for (guint i = 0; i < G_N_ELEMENTS(messages); i++) {
    const char *start = strstr(line, messages[i].marker);

    if (!start || log->found[i])
      continue;
    if (messages[i].unless &&
        g_str_has_prefix(start + strlen(messages[i].marker), messages[i].unless))
      continue;
    log->found[i] = fw_printable(start);
  }
  g_string_truncate(log->line, 0);
}

void
fw_valgrind_log_add(FwValgrindLog *log, const char *text, gsize length)
{
  for (gsize i = 0; i < length && text[i] != '\0'; i++) {
    if (text[i] == '\n')
      end_line(log);
    else if (log->line->len < MAX_LINE_BYTES)
      g_string_append_c(log->line, text[i]);
  }
}

gboolean
fw_valgrind_log_explain(const FwValgrindLog *log, GPtrArray *notes, GError **error)
{
  for (guint i = 0; i < G_N_ELEMENTS(messages); i++) {
    const char *line = log->found[i];

    if (line && messages[i].is_fatal)
      return fw_fail(error, FW_ERROR_TARGET, _(messages[i].format), line);
    if (line)
      g_ptr_array_add(notes, g_strdup_printf(_(messages[i].format), line));
  }
  return TRUE;
}

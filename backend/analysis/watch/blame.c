#include "analysis/watch/blame.h"

#include "filter/filter.h"

static const FwFrame *
leaf_frame(const FwProfile *profile, guint32 stack)
{
  return &profile->frames[profile->stacks[stack].frame];
}

/* A library for all programs lies in a folder that the loader searches. A package's own programs
 * and plug-ins lie in its own folder below that, as PostgreSQL's do. */
static gboolean
is_system_library(const FwDso *dso)
{
  const char *rest = dso->path;
  const char *slash;

  if (g_str_has_prefix(rest, "/usr/"))
    rest += strlen("/usr");
  if (!g_str_has_prefix(rest, "/lib") || g_str_has_prefix(rest, "/libexec/") ||
      !strstr(dso->name, ".so"))
    return FALSE;
  rest = strchr(rest + 1, '/');
  slash = rest ? strchr(rest + 1, '/') : NULL;
  if (!slash || strstr(rest, "/glibc-hwcaps/"))
    return TRUE;
  /* Debian has a folder for each architecture. */
  return g_strstr_len(rest, slash - rest, "-linux-") && !strchr(slash + 1, '/');
}

/* A static program has the C library's functions among its own. */
static gboolean
is_library_function(const char *name)
{
  static const char *const names[] = {
      "memcpy", "mempcpy", "memmove", "memset", "strcpy", "stpcpy", "strncpy", "strcat",
      "read",   "pread",   "recv",    "free",   "malloc", "calloc", "realloc", NULL,
  };
  static const char *const prefixes[] = {"__mem", "__str", "__stp", "__libc_", "_int_"};

  for (guint i = 0; i < G_N_ELEMENTS(prefixes); i++)
    if (g_str_has_prefix(name, prefixes[i]))
      return TRUE;
  return g_strv_contains(names, name);
}

gboolean
fw_frame_is_program_code(const FwFrame *frame)
{
  const FwDso *dso = frame->symbol->dso;

  if (!dso || dso->is_kernel || fw_frame_is_from_header(frame))
    return FALSE;
  return !is_system_library(dso) && !is_library_function(frame->symbol->name);
}

const FwFrame *
fw_blamed_frame(const FwProfile *profile, guint32 stack)
{
  for (guint32 at = stack; at != 0; at = profile->stacks[at].parent)
    if (fw_frame_is_program_code(leaf_frame(profile, at)))
      return leaf_frame(profile, at);
  return leaf_frame(profile, stack);
}

char *
fw_writer_clause(const FwProfile *profile, guint32 stack)
{
  g_autofree char *function = NULL;
  g_autofree char *detail = NULL;
  const FwFrame *blamed;
  const FwSymbol *leaf;

  if (stack == 0)
    return NULL;
  blamed = fw_blamed_frame(profile, stack);
  leaf = fw_profile_leaf(profile, stack);
  if (blamed->symbol == leaf) {
    function = fw_filter_clause("symbol", FW_OP_EQ, fw_symbol_label(leaf));
    if (blamed->file)
      detail = g_strdup_printf("line == %u", blamed->line);
  } else {
    /* The term `line` sees only the leaf, so the function that was called takes its place. */
    function = fw_filter_clause("stack", FW_OP_EQ, fw_symbol_label(blamed->symbol));
    detail = fw_filter_clause("symbol", FW_OP_EQ, fw_symbol_label(leaf));
  }
  return fw_filter_join(function, detail);
}

/* A name has room for few frames, so it leaves out those that say nothing of a block's purpose: the
 * containers of C++ and Rust, and the program's own wrappers of the allocator.
 *
 * A wrapper is known by its name, such as zmalloc or g_strdup. What it does would not tell it from
 * a make_table() that only calls calloc(). Functions with other names may lie between a wrapper and
 * the allocator, and go with it if their code shows that they return the block. So the function
 * that gives an arena a new block stays, and the name does not blame the caller who found the arena
 * full.
 */
#include "records/site-names.h"

#include "base/text.h"
#include "symbols/binary-blocks.h"

static gboolean
is_of_standard_library(const FwFrame *frame)
{
  static const char *const prefixes[] = {
      "operator new", "std::", "__gnu_cxx::", "alloc::", "<alloc::", "__rust_", "__rdl_", "core::"};

  for (guint i = 0; i < G_N_ELEMENTS(prefixes); i++)
    if (g_str_has_prefix(frame->symbol->name, prefixes[i]))
      return TRUE;
  return fw_frame_is_from_header(frame);
}

/* Whether @rest, which follows a word such as "malloc" in a name, only tells a variant of that. */
static gboolean
is_variant(const char *rest)
{
  static const char *const endings[] = {
      "",         "n",        "num",     "array",  "usable",
      "zero",     "raw",      "rawnn",   "huge",   "or_die",
      "extended", "internal", "aligned", "nofail", "usable_internal",
      NULL,
  };
  g_autofree char *ending = NULL;

  rest += strspn(rest, "0123456789_");
  /* After a dot, the compiler numbers its copies of a function. */
  ending = g_ascii_strdown(rest, (gssize)strcspn(rest, "."));
  return g_strv_contains(endings, ending);
}

static gboolean
is_called_like_allocator(const FwFrame *frame)
{
  static const char *const words[] = {
      "malloc", "calloc",  "realloc", "palloc",   "xalloc",       "zalloc",
      "strdup", "strndup", "memdup",  "memalign", "ContextAlloc",
  };
  const char *name = frame->symbol->name;

  if (!strstr(name, "lloc") && !strstr(name, "dup") && !strstr(name, "align"))
    return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS(words); i++) {
    const char *found = strcasestr(name, words[i]);
    gsize length = strlen(words[i]);

    /* Only its first letter may be a capital: bitmapAlloc is no palloc. */
    if (found && strncmp(found + 1, words[i] + 1, length - 1) == 0 && is_variant(found + length))
      return TRUE;
  }
  return FALSE;
}

static gboolean
passes_on(const FwSite *site, const FwBinaries *binaries)
{
  FwBinary *binary = fw_binaries_find(binaries, site->frame.symbol->dso);

  if (is_called_like_allocator(&site->frame) || is_of_standard_library(&site->frame))
    return TRUE;
  return binary && fw_binary_passes_on(binary, site);
}

/* How many of the innermost frames are of wrappers. One frame with a name is always left. */
static guint
count_wrapper_frames(const FwBlockStack *stack, const FwBinaries *binaries)
{
  guint n_wrappers = 0;
  guint depth = 0;

  for (guint call = 0; call < MIN(stack->n_sites, FW_MAX_WRAPPER_CALLS - 1); call++) {
    const FwSite *site = stack->sites[call];

    for (guint i = 0; i <= site->n_inlined && depth + 1 < stack->n_frames; i++, depth++)
      if (is_called_like_allocator(stack->frames[depth]) &&
          !fw_symbol_is_mark(stack->frames[depth + 1]->symbol))
        n_wrappers = depth + 1;
    if (!passes_on(site, binaries))
      break;
  }
  return n_wrappers;
}

FwSiteFrames
fw_site_frames_choose(const FwBlockStack *stack, const FwBinaries *binaries)
{
  FwSiteFrames chosen = {.n_examined = count_wrapper_frames(stack, binaries)};

  while (chosen.n_examined < stack->n_frames && chosen.n_frames < FW_MAX_SITE_FRAMES) {
    const FwFrame *frame = stack->frames[chosen.n_examined++];
    gboolean is_outermost = chosen.n_examined == stack->n_frames;

    if (fw_symbol_is_truncation(frame->symbol))
      break;
    if (chosen.n_frames > 0 && strcmp(frame->symbol->name, "start_thread") == 0)
      break;
    if (is_of_standard_library(frame) && !is_outermost)
      continue;
    chosen.frames[chosen.n_frames++] = frame;
    if (strcmp(frame->symbol->name, "main") == 0)
      break;
  }
  return chosen;
}

static void
append_frame(GString *name, const FwFrame *frame)
{
  g_string_append(name, frame->symbol->name);
  if (frame->file)
    g_string_append_printf(name, " (%s:%u)", fw_file_name(frame->file), frame->line);
  else if (frame->symbol->dso)
    g_string_append_printf(name, " (0x%" G_GINT64_MODIFIER "x)", frame->address);
}

char *
fw_site_frames_name(const FwSiteFrames *chosen)
{
  GString *name = g_string_new("heap: ");

  for (guint i = 0; i < chosen->n_frames; i++) {
    if (i > 0)
      g_string_append(name, " < ");
    append_frame(name, chosen->frames[i]);
  }
  if (chosen->n_frames == 0)
    g_string_append(name, FW_UNKNOWN);
  return g_string_free(name, FALSE);
}

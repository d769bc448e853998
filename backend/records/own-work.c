/* The preloaded library either works for itself, or has passed a call on to the real function. What
 * it has called tells which. For itself it calls only the kernel, the vDSO, the dynamic loader and
 * a few functions of the C library; anything else is a function that it stands in for. Frames of
 * the second kind are simply dropped, so that the stack is as it would be without the library.
 *
 * A probe's work is all in the kernel, or in the page that the kernel maps as [uprobes]. */
#include "records/own-work.h"

#include "model/own-work.h"

#define LIBRARY_NAME "libflamewatch-heap.so"

void
fw_own_work_init(FwOwnWork *own)
{
  *own = (FwOwnWork){
      .dso = {.name = FW_OWN_WORK, .path = FW_OWN_WORK},
      .symbol = {.name = FW_OWN_WORK, .dso = &own->dso, .is_named = TRUE},
      .site.frame.symbol = &own->symbol,
      .data = {.object = FW_OWN_WORK, .path = "", .rest = "", .kind = FW_DATA_ANONYMOUS},
  };
}

static gboolean
is_library(const FwDso *dso)
{
  /* The first letters tell nearly all others apart, and this runs for every frame. */
  return dso && dso->name[0] == 'l' && strcmp(dso->name, LIBRARY_NAME) == 0;
}

void
fw_own_work_see_binary(FwOwnWork *own, const FwDso *dso)
{
  if (is_library(dso))
    own->has_library = TRUE;
}

static const FwDso *
dso_of(const FwSite *site)
{
  return site->frame.symbol->dso;
}

static gboolean
is_in_kernel(const FwSite *site)
{
  return dso_of(site) && dso_of(site)->is_kernel;
}

gboolean
fw_own_work_is_probes_page(const FwSite *site)
{
  return site && dso_of(site) && strcmp(dso_of(site)->path, "[uprobes]") == 0;
}

/* Whether the library calls @callee for its own purposes. */
static gboolean
serves_library(const FwSite *callee)
{
  /* With debug symbols, these have prefixes and suffixes. */
  static const char *const functions[] = {
      "dl_iterate_phdr", "dl_find_object", "register_atfork", "memcpy", "memmove", "memset",
  };
  const FwDso *dso = dso_of(callee);

  if (!dso)
    return FALSE;
  if (dso->is_kernel || strcmp(dso->path, "[vdso]") == 0 || g_str_has_prefix(dso->name, "ld-linux"))
    return TRUE;
  for (guint i = 0; i < G_N_ELEMENTS(functions); i++)
    if (strstr(callee->frame.symbol->name, functions[i]))
      return TRUE;
  return FALSE;
}

/* How many sites, from the leaf on, are the library's own work. */
static guint
count_library_work(const FwSiteStack *stack)
{
  guint count = 0;

  for (guint i = 0; i < stack->n_sites; i++) {
    const FwSite *site = stack->sites[i];

    /* A signal handler is the program's, whatever it has interrupted. */
    if (site->rule && site->rule->is_signal)
      break;
    if (is_library(dso_of(site)) && (i == 0 || serves_library(stack->sites[i - 1])))
      count = i + 1;
  }
  return count;
}

static gboolean
handles_uprobes(const FwSite *site)
{
  static const char *const functions[] = {"uprobe_notify_resume", "uprobe_handle_trampoline",
                                          /* x86-64 */
                                          "asm_exc_int3", "asm_exc_debug", "__x64_sys_uretprobe",
                                          "__ia32_sys_uretprobe",
                                          /* aarch64 */
                                          "el0_dbg", "el0_brk64", "el0_softstp", NULL};

  return g_strv_contains(functions, site->frame.symbol->name);
}

/* How many sites, from the leaf on, are a probe's trap. Returns FALSE if the stack is in none. */
static gboolean
count_trap(const FwSiteStack *stack, guint *count)
{
  gboolean is_trap = stack->was_in_probes_page;
  guint depth = 0;

  for (; depth < stack->n_sites && is_in_kernel(stack->sites[depth]); depth++)
    if (handles_uprobes(stack->sites[depth]))
      is_trap = TRUE;
  for (; depth < stack->n_sites && fw_own_work_is_probes_page(stack->sites[depth]); depth++)
    is_trap = TRUE;
  *count = is_trap ? depth : 0;
  return is_trap;
}

/* Keeps the sites from @first on, but for the library's. */
static void
keep_programs_sites(FwSiteStack *stack, guint first)
{
  guint n_kept = 0;

  for (guint i = first; i < stack->n_sites; i++)
    if (!is_library(dso_of(stack->sites[i])))
      stack->sites[n_kept++] = stack->sites[i];
  stack->n_sites = n_kept;
}

void
fw_own_work_separate(FwOwnWork *own, FwSiteStack *stack)
{
  gboolean is_own = FALSE;
  guint n_own = 0;

  if (own->has_uprobes)
    is_own = count_trap(stack, &n_own);
  if (own->has_library && !is_own) {
    n_own = count_library_work(stack);
    is_own = n_own > 0;
  }
  if (is_own || own->has_library)
    keep_programs_sites(stack, n_own);
  if (!is_own)
    return;

  /* For a few instructions of each trap, the registers do not belong together. Callers that do not
   * lead to the thread's start may then be wrong. */
  if (stack->is_cut)
    stack->n_sites = 0;
  stack->is_cut = FALSE;
  memmove(stack->sites + 1, stack->sites, stack->n_sites * sizeof(FwSite *));
  stack->sites[0] = &own->site;
  stack->n_sites++;
}

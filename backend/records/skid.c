/* PEBS and IBS note the instruction of an event, and interrupt the thread some instructions later.
 * That distance is the skid. The stack is the interrupt's, and by then the thread may have called,
 * returned, or entered or left the kernel.
 *
 * If the leaf's function is still on that stack, its callers are too. What it has called since is
 * cut off. That takes the frame for the one that had the event, and so it is done only for the
 * innermost frame, or if the function is there just once.
 *
 * Otherwise the function has returned, and its frame is gone. The outer frames are very likely its
 * own, but nothing says where they end. So all are kept, behind a mark. */
#include "records/skid.h"

#include "symbols/elf/elf-file.h"

#define NOT_FOUND G_MAXUINT

static gboolean
is_in_kernel(const FwSite *site)
{
  const FwDso *dso = site->frame.symbol->dso;

  return dso && dso->is_kernel;
}

/* The index of the frame that is certainly @leaf's, or NOT_FOUND. */
static guint
find_own_frame(const FwSkiddedStack *stack, const FwSite *leaf)
{
  guint found = NOT_FOUND;

  for (guint i = 0; i < stack->n_sites; i++) {
    if (stack->sites[i]->frame.symbol != leaf->frame.symbol)
      continue;
    if (i == 0)
      return 0;
    if (found != NOT_FOUND)
      return NOT_FOUND;
    found = i;
  }
  return found;
}

/* The kernel never calls user code, so its frames were all entered after a leaf in user space. */
static guint
count_later_frames(const FwSkiddedStack *stack, const FwSite *leaf)
{
  guint count = 0;

  while (!is_in_kernel(leaf) && count < stack->n_sites && is_in_kernel(stack->sites[count]))
    count++;
  return count;
}

guint
fw_skid_join(const FwSkiddedStack *stack, FwSite *leaf, FwSite *mark)
{
  guint n_later = count_later_frames(stack, leaf);
  FwSkiddedStack rest = {.sites = stack->sites + n_later, .n_sites = stack->n_sites - n_later};
  guint own = find_own_frame(&rest, leaf);
  guint first_caller = own == NOT_FOUND ? 0 : own + 1;
  guint n_callers = rest.n_sites - first_caller;
  gboolean is_certain = own != NOT_FOUND && !stack->has_doubtful_caller;
  guint n_inner = is_certain || n_callers == 0 ? 1 : 2;

  memmove(stack->sites + n_inner, rest.sites + first_caller, n_callers * sizeof(FwSite *));
  stack->sites[0] = leaf;
  if (n_inner == 2)
    stack->sites[1] = mark;
  return n_inner + n_callers;
}

gboolean
fw_skid_is_callee(const FwSite *site, const char *callee)
{
  const FwSymbol *symbol = site->frame.symbol;
  gsize length = strlen(symbol->name);

  /* Without a name or an unwind rule, the symbol stands for all such code in its binary. */
  if (!symbol->is_named && !site->rule)
    return FALSE;
  if (strncmp(callee, symbol->name, length) != 0)
    return FALSE;
  return callee[length] == '\0' || strcmp(callee + length, FW_PLT_SUFFIX) == 0;
}

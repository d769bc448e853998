#include "symbols/elf/truncation.h"

#include <signal.h>
#include <sys/mman.h>

typedef struct {
  gsize start, size;
} GuardedFile;

/* The handler takes this lock too. That cannot deadlock, because it does so only for a fault in a
 * mapped file, and no code reads one while it holds the lock. */
static GMutex lock;
static GHashTable *files_by_owner; /* each a GArray of GuardedFile */

static _Thread_local volatile sig_atomic_t is_opening;

/* These are set before the handler is installed, and never change. */
static struct sigaction previous_action;
static gsize page_bytes;

static gboolean
is_in_any(const GArray *files, gsize address)
{
  for (guint i = 0; i < files->len; i++) {
    const GuardedFile *file = &g_array_index(files, GuardedFile, i);

    if (address >= file->start && address - file->start < file->size)
      return TRUE;
  }
  return FALSE;
}

static gboolean
is_guarded(gsize address)
{
  gboolean found = is_opening;
  GHashTableIter iter;
  gpointer files;

  g_mutex_lock(&lock);
  g_hash_table_iter_init(&iter, files_by_owner);
  while (!found && g_hash_table_iter_next(&iter, NULL, &files))
    found = is_in_any(files, address);
  g_mutex_unlock(&lock);
  return found;
}

static gboolean
map_zeros_at(gsize address)
{
  gpointer page = GSIZE_TO_POINTER(address - address % page_bytes);

  return mmap(page, page_bytes, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) !=
         MAP_FAILED;
}

/* Does what would have happened without our handler. */
static void
pass_on(int number, siginfo_t *info, void *context)
{
  gboolean was_sent = info->si_code <= 0; /* by a process, so it is not a fault */

  if (previous_action.sa_handler == SIG_IGN && was_sent)
    return;
  if (previous_action.sa_handler == SIG_DFL || previous_action.sa_handler == SIG_IGN) {
    /* The signal is blocked until the handler returns, and then it ends the process. */
    signal(number, SIG_DFL);
    raise(number);
    return;
  }
  if (previous_action.sa_flags & SA_RESETHAND)
    signal(number, SIG_DFL);
  if (previous_action.sa_flags & SA_SIGINFO)
    previous_action.sa_sigaction(number, info, context);
  else
    previous_action.sa_handler(number);
}

static void
on_bus_error(int number, siginfo_t *info, void *context)
{
  int saved_errno = errno;
  gsize address = GPOINTER_TO_SIZE(info->si_addr);
  gboolean is_ours = info->si_code == BUS_ADRERR && is_guarded(address);

  /* When the handler returns, the instruction that faulted runs again. */
  if (!is_ours || !map_zeros_at(address))
    pass_on(number, info, context);
  errno = saved_errno;
}

static gpointer
install_handler(gpointer unused)
{
  struct sigaction action = {.sa_sigaction = on_bus_error};

  files_by_owner = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
  page_bytes = getpagesize();
  sigaction(SIGBUS, NULL, &previous_action);
  /* The previous handler is called from ours, so it needs the conditions that it asked for. */
  action.sa_mask = previous_action.sa_mask;
  action.sa_flags = SA_SIGINFO | (previous_action.sa_flags & (SA_ONSTACK | SA_RESTART));
  sigaction(SIGBUS, &action, NULL);
  return NULL;
}

void
fw_truncation_begin_open(void)
{
  static GOnce once = G_ONCE_INIT;

  g_once(&once, install_handler, NULL);
  is_opening = TRUE;
}

void
fw_truncation_end_open(Elf *opened, gconstpointer owner)
{
  GuardedFile file = {0};
  GArray *files;

  file.start = GPOINTER_TO_SIZE(elf_rawfile(opened, &file.size));
  is_opening = FALSE;
  if (!file.start)
    return;
  g_mutex_lock(&lock);
  files = g_hash_table_lookup(files_by_owner, owner);
  if (!files) {
    files = g_array_new(FALSE, FALSE, sizeof(GuardedFile));
    g_hash_table_insert(files_by_owner, (gpointer)owner, files);
  }
  g_array_append_val(files, file);
  g_mutex_unlock(&lock);
}

void
fw_truncation_release(gconstpointer owner)
{
  g_mutex_lock(&lock);
  if (files_by_owner)
    g_hash_table_remove(files_by_owner, owner);
  g_mutex_unlock(&lock);
}

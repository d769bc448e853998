#include "client/preload.h"

#include "client/launch.h"
#include "client/preloadable.h"
#include "preload/shared.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>

/* The characters that part the entries of LD_PRELOAD, and that start a substitution in one. */
#define SEPARATORS " :"
#define SUBSTITUTION "$"

/* Sampling at this mean or more needs only small lanes. */
#define SPARSE_MEAN_BYTES (64 * 1024UL)
#define SPARSE_LANE_BYTES (64 * 1024UL)

static char *
find_library(GError **error)
{
  g_autofree char *built = fw_path_beside_program(FW_PRELOAD_LIBRARY);
  g_autofree char *installed =
      fw_path_beside_program(FW_LIBEXEC_FROM_BIN "/flamewatch-preload/" FW_PRELOAD_LIBRARY);
  g_autofree char *path =
      g_canonicalize_filename(access(built, R_OK) == 0 ? built : installed, "/");

  if (access(path, R_OK) != 0)
    return fw_fail_null(error, FW_ERROR_FAILED, _("“%s” is not installed."), path);
  if (strpbrk(path, SEPARATORS SUBSTITUTION))
    return fw_fail_null(error, FW_ERROR_FAILED,
                        _("LD_PRELOAD cannot name “%s”, because of a space, colon or dollar sign."),
                        path);
  return g_steal_pointer(&path);
}

/* The last setting of a variable counts, and the plan's come after our own. */
static const char *
users_setting(const FwPlan *plan, const char *name)
{
  g_autofree char *prefix = g_strconcat(name, "=", NULL);
  const char *value = g_getenv(name);

  for (guint i = 0; plan->environment && plan->environment[i]; i++)
    if (g_str_has_prefix(plan->environment[i], prefix))
      value = plan->environment[i] + strlen(prefix);
  return value ? value : "";
}

/* The library goes first, so that it is before an allocator that the user preloads. A copy from an
 * outer recording is left out, because both would report each block. */
static char *
make_preload_variable(const char *library, const char *others)
{
  g_auto(GStrv) entries = g_strsplit_set(others, SEPARATORS, -1);
  GString *variable = g_string_new("LD_PRELOAD=");

  g_string_append(variable, library);
  for (guint i = 0; entries[i]; i++)
    if (entries[i][0] != '\0' && !g_str_has_suffix(entries[i], FW_PRELOAD_LIBRARY))
      g_string_append_printf(variable, ":%s", entries[i]);
  return g_string_free(variable, FALSE);
}

/* Returns 0 if even the least is too much. Only the pages that a backlog reaches take memory. */
static gsize
choose_memory_bytes(const FwAllocator *allocator)
{
  gboolean is_sparse = allocator->least_bytes == 0 && allocator->mean_bytes >= SPARSE_MEAN_BYTES;
  struct rlimit file_limit;

  /* A memfd counts as a file, and passing this limit would bring SIGXFSZ. */
  getrlimit(RLIMIT_FSIZE, &file_limit);
  for (gsize lane = is_sparse ? SPARSE_LANE_BYTES : FW_MAX_LANE_BYTES; lane >= FW_MIN_LANE_BYTES;
       lane /= 2)
    if (FW_SHARED_HEADER_BYTES + FW_N_LANES * lane <= file_limit.rlim_cur)
      return FW_SHARED_HEADER_BYTES + FW_N_LANES * lane;
  return 0;
}

/* Sets errno. */
static int
make_memory(const char *name, gsize bytes)
{
  fw_autofd int fd = memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
  const guint64 magic = FW_SHARED_MAGIC;

  if (bytes == 0) {
    errno = EFBIG;
    return -1;
  }
  if (fd < 0 || ftruncate(fd, (off_t)bytes) != 0 ||
      pwrite(fd, &magic, sizeof magic, offsetof(FwShared, magic)) != sizeof magic ||
      fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0)
    return -1;
  return fw_steal_fd(&fd);
}

/* A command that is not found is left for its launch to report. */
static gboolean
check_command(const FwPlan *plan, GError **error)
{
  g_autofree char *path = fw_launch_find(plan->argv[0], plan->folder, plan->environment, NULL);

  return !path || fw_program_is_preloadable(path, error);
}

FwPreload *
fw_preload_new(const FwPlan *plan, GError **error)
{
  g_autofree char *id = g_uuid_string_random();
  g_autofree char *name = g_strconcat(FW_PRELOAD_MEMORY_PREFIX, id, NULL);
  g_autofree char *library = NULL;
  FwPreload *preload;
  int fd;

  if (!check_command(plan, error))
    return NULL;
  library = find_library(error);
  if (!library)
    return NULL;
  fd = make_memory(name, choose_memory_bytes(&plan->request->allocator));
  if (fd < 0)
    return fw_fail_null(error, FW_ERROR_LIMIT, _("Shared memory cannot be made: %s."),
                        g_strerror(errno));
  preload = g_new0(FwPreload, 1);
  preload->memory_fd = fd;
  preload->variables[0] = make_preload_variable(library, users_setting(plan, "LD_PRELOAD"));
  preload->variables[1] =
      g_strdup_printf(FW_PRELOAD_VARIABLE "=/proc/%d/fd/%d:%s", getpid(), fd, name);
  /* AddressSanitizer would end a child in which another library comes before its own. */
  preload->variables[2] = g_strconcat(
      "ASAN_OPTIONS=verify_asan_link_order=0:", users_setting(plan, "ASAN_OPTIONS"), NULL);
  return preload;
}

void
fw_preload_free(FwPreload *preload)
{
  const guint64 is_open = FALSE;

  /* A recorder that was killed has not done this. The lanes of a process that runs on are then
   * given back too. */
  if (pwrite(preload->memory_fd, &is_open, sizeof is_open, offsetof(FwShared, is_open)) > 0)
    fallocate(preload->memory_fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
              FW_SHARED_HEADER_BYTES, FW_N_LANES * FW_MAX_LANE_BYTES);
  fw_close(&preload->memory_fd);
  for (guint i = 0; preload->variables[i]; i++)
    g_free(preload->variables[i]);
  g_free(preload);
}

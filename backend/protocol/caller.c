#include "protocol/caller.h"

#include "system/processes.h"

#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

FwCaller *
fw_caller_new(guint32 uid, guint32 gid, const guint32 *groups, gsize n_groups)
{
  FwCaller *caller = g_new0(FwCaller, 1);

  caller->uid = uid;
  caller->gid = gid;
  caller->groups = g_array_new(FALSE, FALSE, sizeof(guint32));
  g_array_append_vals(caller->groups, groups, n_groups);
  return caller;
}

FwCaller *
fw_caller_copy(const FwCaller *caller)
{
  return fw_caller_new(caller->uid, caller->gid, (const guint32 *)caller->groups->data,
                       caller->groups->len);
}

FwCaller *
fw_caller_self(void)
{
  int n_groups = getgroups(0, NULL);
  g_autofree gid_t *groups = g_new(gid_t, n_groups + 1);

  n_groups = getgroups(n_groups, groups);
  return fw_caller_new(geteuid(), getegid(), groups, MAX(n_groups, 0));
}

void
fw_caller_free(FwCaller *caller)
{
  g_array_unref(caller->groups);
  g_free(caller);
}

GVariant *
fw_caller_write(const FwCaller *caller)
{
  return g_variant_new("(uu@au)", caller->uid, caller->gid,
                       g_variant_new_fixed_array(G_VARIANT_TYPE_UINT32, caller->groups->data,
                                                 caller->groups->len, sizeof(guint32)));
}

FwCaller *
fw_caller_read(GVariant *value)
{
  g_autoptr(GVariant) list = NULL;
  const guint32 *groups;
  guint32 uid, gid;
  gsize n_groups;

  g_variant_get(value, "(uu@au)", &uid, &gid, &list);
  groups = g_variant_get_fixed_array(list, &n_groups, sizeof *groups);
  return fw_caller_new(uid, gid, groups, n_groups);
}

typedef enum {
  /* The real and saved ids stay as they are, so that the caller cannot send this process signals.
   */
  EFFECTIVE_IDS,
  ALL_IDS,
} WhichIds;

/* These are raw system calls, which change only the calling thread. The C library's wrappers would
 * change every thread. The user id comes last, because it takes away the right to set the others.
 */
static gboolean
set_ids(const FwCaller *caller, WhichIds which)
{
  uid_t real_uid = (uid_t)-1; /* leaves it unchanged */
  gid_t real_gid = (gid_t)-1;

  if (which == ALL_IDS) {
    real_uid = caller->uid;
    real_gid = caller->gid;
  }
  if (syscall(SYS_setgroups, caller->groups->len, caller->groups->data) != 0)
    return FALSE;
  if (syscall(SYS_setresgid, real_gid, caller->gid, real_gid) != 0)
    return FALSE;
  return syscall(SYS_setresuid, real_uid, caller->uid, real_uid) == 0;
}

static gboolean
drop_capabilities(void)
{
  struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
  struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {{0}};

  return syscall(SYS_capset, &header, none) == 0;
}

/* Leaves the calling thread with the ids of @caller and no capabilities. */
static gboolean
drop_privileges(const FwCaller *caller, WhichIds which)
{
  /* Only root can change its ids. Any other user must be the caller already. */
  if (geteuid() == 0) {
    gboolean has_set_ids = set_ids(caller, which);

    /* Root in a container may be unable to set its groups. For a caller who is root, that is safe.
     */
    if (!has_set_ids && caller->uid != 0)
      return FALSE;
  }
  if (!drop_capabilities())
    return FALSE;
  return geteuid() == caller->uid;
}

typedef struct {
  const FwCaller *caller;
  GThreadFunc func;
  gpointer data;
} Call;

static gpointer
call_as_caller(gpointer data)
{
  const Call *call = data;

  if (!drop_privileges(call->caller, EFFECTIVE_IDS))
    return NULL;
  return call->func(call->data);
}

/* Ids and capabilities belong to a thread, so a thread that ends afterwards can give them up
 * without any need to get them back. */
gpointer
fw_caller_run(const FwCaller *caller, GThreadFunc func, gpointer data)
{
  Call call = {.caller = caller, .func = func, .data = data};

  return g_thread_join(g_thread_new("as-caller", call_as_caller, &call));
}

static gpointer
can_write_in(gpointer folder)
{
  return GINT_TO_POINTER(faccessat(AT_FDCWD, folder, W_OK | X_OK, AT_EACCESS) == 0);
}

gboolean
fw_caller_can_write_beside(const FwCaller *caller, const char *path)
{
  g_autofree char *folder = g_path_get_dirname(path);

  return fw_caller_run(caller, can_write_in, folder) != NULL;
}

static gboolean
can_follow_link(int task_fd, const char *link)
{
  fw_autofd int fd = openat(task_fd, link, O_PATH | O_CLOEXEC);

  return fd >= 0;
}

/* To follow a task's "root" link, the kernel makes the same check as to read its memory map. */
static gboolean
can_inspect(int task_fd)
{
  g_autoptr(GArray) tids = NULL;
  g_autofree char *link = NULL;

  if (can_follow_link(task_fd, "root"))
    return TRUE;
  if (errno != ENOENT)
    return FALSE;
  /* A first thread that has ended has no such link. The second thread then stands for the process.
   */
  tids = fw_thread_ids(task_fd);
  if (tids->len < 2)
    return FALSE;
  link = g_strdup_printf("task/%u/root", g_array_index(tids, guint32, 1));
  return can_follow_link(task_fd, link);
}

static gpointer
can_inspect_in_thread(gpointer task_fd)
{
  return GINT_TO_POINTER(can_inspect(GPOINTER_TO_INT(task_fd)));
}

/* Whether the task's real, effective and saved ids are all those of @caller. */
static gboolean
has_ids_of(const FwCaller *caller, int task_fd)
{
  g_autofree char *status = fw_task_read(task_fd, "status", NULL);
  g_autofree char *uids = g_strdup_printf("\nUid:\t%1$u\t%1$u\t%1$u\t", caller->uid);
  g_autofree char *gids = g_strdup_printf("\nGid:\t%1$u\t%1$u\t%1$u\t", caller->gid);

  return status && strstr(status, uids) && strstr(status, gids);
}

gboolean
fw_caller_may_trace(const FwCaller *caller, int task_fd)
{
  /* The kernel's check alone would also admit the owner of the task's user namespace. The BPF
   * program admits only the caller's own ids, and this must agree with it. */
  if (!has_ids_of(caller, task_fd))
    return FALSE;
  return fw_caller_run(caller, can_inspect_in_thread, GINT_TO_POINTER(task_fd)) != NULL;
}

gboolean
fw_caller_become(const FwCaller *caller, GError **error)
{
  /* With no_new_privs, not even uid 0 gets its capabilities back from an exec. */
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || !drop_privileges(caller, ALL_IDS) ||
      prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) != 0)
    return fw_fail(error, FW_ERROR_FAILED,
                   _("The recorder could not give up its privileges: %s. Check that the helper "
                     "runs as root, unconfined by other means."),
                   g_strerror(errno));
  return TRUE;
}

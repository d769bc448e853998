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
  FwCaller caller = {uid, gid, g_array_new(FALSE, FALSE, sizeof(guint32))};

  g_array_append_vals(caller.groups, groups, n_groups);
  return g_memdup2(&caller, sizeof caller);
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

/* For the calling thread only: the C library's wrappers would change every thread. Unless it is
 * @for_good, the real and saved ids stay, so that the caller cannot send this process signals. */
static gboolean
take_ids(const FwCaller *caller, gboolean for_good)
{
  struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3};
  struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {{0}};
  uid_t other_uid = for_good ? caller->uid : (uid_t)-1;
  gid_t other_gid = for_good ? caller->gid : (gid_t)-1;

  if (geteuid() == 0 &&
      (syscall(SYS_setgroups, caller->groups->len, caller->groups->data) != 0 ||
       syscall(SYS_setresgid, other_gid, caller->gid, other_gid) != 0 ||
       syscall(SYS_setresuid, other_uid, caller->uid, other_uid) != 0) &&
      caller->uid != 0)
    return FALSE;
  return syscall(SYS_capset, &header, none) == 0 && geteuid() == caller->uid;
}

typedef struct {
  const FwCaller *caller;
  GThreadFunc func;
  gpointer data;
} Errand;

static gpointer
run_errand(gpointer data)
{
  const Errand *errand = data;

  return take_ids(errand->caller, FALSE) ? errand->func(errand->data) : NULL;
}

gpointer
fw_caller_run(const FwCaller *caller, GThreadFunc func, gpointer data)
{
  Errand errand = {caller, func, data};

  return g_thread_join(g_thread_new("as-caller", run_errand, &errand));
}

/* Following this link takes the same check as reading the task's memory map. */
static gpointer
inspect(gpointer data)
{
  int task_fd = GPOINTER_TO_INT(data);
  fw_autofd int root = openat(task_fd, "root", O_PATH | O_CLOEXEC);
  /* A first thread that has ended has no such link, and the next one speaks for the process. */
  g_autoptr(GArray) tids = root < 0 && errno == ENOENT ? fw_thread_ids(task_fd) : NULL;
  g_autofree char *other = tids && tids->len > 1
                               ? g_strdup_printf("task/%u/root", g_array_index(tids, guint32, 1))
                               : NULL;

  if (other)
    root = openat(task_fd, other, O_PATH | O_CLOEXEC);
  return GINT_TO_POINTER(root >= 0);
}

gboolean
fw_caller_may_trace(const FwCaller *caller, int task_fd)
{
  g_autofree char *status = fw_task_read(task_fd, "status", NULL);
  g_autofree char *uids = g_strdup_printf("\nUid:\t%1$u\t%1$u\t%1$u\t", caller->uid);
  g_autofree char *gids = g_strdup_printf("\nGid:\t%1$u\t%1$u\t%1$u\t", caller->gid);

  /* The kernel also lets the owner of a user namespace in, which the BPF program does not. */
  return status && strstr(status, uids) && strstr(status, gids) &&
         fw_caller_run(caller, inspect, GINT_TO_POINTER(task_fd)) != NULL;
}

gboolean
fw_caller_become(const FwCaller *caller, GError **error)
{
  /* Without new privileges, not even uid 0 gets its capabilities back from an exec. */
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || !take_ids(caller, TRUE) ||
      prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) != 0)
    return fw_fail(error, FW_ERROR_FAILED,
                   _("The recorder could not give up its privileges: %s. Check that the helper "
                     "runs as root, unconfined by other means."),
                   g_strerror(errno));
  return TRUE;
}

#include "helper/gate.h"

#include "helper/language.h"
#include "protocol/bus.h"
#include "system/processes.h"

#include <fcntl.h>
#include <polkit/polkit.h>
#include <sys/stat.h>

/* The bus does not say which of a caller's groups is the primary one. The caller's process does,
 * but its number may have been reused, so it is believed only if it names one of @groups. */
static guint32
primary_group(guint32 pid, const guint32 *groups, gsize n_groups)
{
  fw_autofd int task_fd = fw_task_open(pid);
  struct stat owner;

  if (task_fd < 0 || fstat(task_fd, &owner) != 0)
    return groups[0];
  for (gsize i = 0; i < n_groups; i++)
    if (groups[i] == owner.st_gid)
      return owner.st_gid;
  return groups[0];
}

/* A dictionary, or NULL if the sender has left the bus. */
static GVariant *
ask_bus_for_credentials(GDBusMethodInvocation *call)
{
  g_autoptr(GVariant) reply = g_dbus_connection_call_sync(
      g_dbus_method_invocation_get_connection(call), "org.freedesktop.DBus",
      "/org/freedesktop/DBus", "org.freedesktop.DBus", "GetConnectionCredentials",
      g_variant_new("(s)", g_dbus_method_invocation_get_sender(call)), G_VARIANT_TYPE("(a{sv})"),
      G_DBUS_CALL_FLAGS_NONE, -1, NULL, NULL);

  if (!reply)
    return NULL;
  return g_variant_get_child_value(reply, 0);
}

/* Returns NULL unless the bus gives the sender's user and groups. */
static FwCaller *
ask_bus_for_caller(GDBusMethodInvocation *call)
{
  g_autoptr(GVariant) credentials = ask_bus_for_credentials(call);
  g_autoptr(GVariant) list = NULL;
  const guint32 *groups;
  guint32 uid, pid = 0;
  gsize n_groups;

  if (!credentials)
    return NULL;
  if (!g_variant_lookup(credentials, "UnixGroupIDs", "@au", &list))
    return NULL;
  groups = g_variant_get_fixed_array(list, &n_groups, sizeof *groups);
  if (n_groups == 0 || !g_variant_lookup(credentials, "UnixUserID", "u", &uid))
    return NULL;
  g_variant_lookup(credentials, "ProcessID", "u", &pid);
  return fw_caller_new(uid, primary_group(pid, groups, n_groups), groups, n_groups);
}

FwCaller *
fw_gate_identify(const FwGate *gate, GDBusMethodInvocation *call, GError **error)
{
  FwCaller *caller;

  if (gate->private_caller)
    return fw_caller_copy(gate->private_caller);
  caller = ask_bus_for_caller(call);
  if (!caller)
    return fw_fail_null(
        error, FW_ERROR_DENIED,
        _("The bus does not say who is calling. Use dbus-daemon 1.14 or dbus-broker."));
  return caller;
}

/* What a thread needs to ask polkit about one request. */
typedef struct {
  char *sender;
  char *locale;
  const char *excess;      /* what goes beyond FW_ACTION_OWN, or NULL */
  const char *wish;        /* the same for what has a substitute within it */
  gboolean prefers_kernel; /* an event samples the kernel if that needs no prompt */
} Question;

static Question *
new_question(const char *sender, const FwCaller *caller, const FwRequest *request, int task_fd)
{
  Question *question = g_new0(Question, 1);

  question->sender = g_strdup(sender);
  question->locale = g_strdup(request->locale);
  question->excess = fw_request_needs_all(request, caller, task_fd);
  question->wish = fw_request_exceeds_own(request, caller, task_fd);
  for (guint i = 0; i < request->events->len; i++) {
    const FwEventSpec *spec = request->events->pdata[i];

    if (spec->kernel == FW_KERNEL_AUTO)
      question->prefers_kernel = TRUE;
  }
  return question;
}

static void
free_question(gpointer data)
{
  Question *question = data;

  g_free(question->sender);
  g_free(question->locale);
  g_free(question);
}

/* The authority is never freed. libpolkit delivers signals to it on the main thread, and would do
 * so even after another thread had dropped the last reference. */
static PolkitAuthority *
get_authority(GError **error)
{
  static GMutex mutex;
  static PolkitAuthority *authority;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);

  if (!authority)
    authority = polkit_authority_get_sync(NULL, error);
  return authority;
}

static PolkitAuthorizationResult *
check_action(const Question *question, const char *action, PolkitCheckAuthorizationFlags flags,
             GCancellable *cancellable, GError **error)
{
  PolkitAuthority *authority = get_authority(error);
  g_autoptr(PolkitSubject) subject = polkit_system_bus_name_new(question->sender);

  if (!authority)
    return NULL;
  return polkit_authority_check_authorization_sync(authority, subject, action, NULL, flags,
                                                   cancellable, error);
}

static gboolean
is_allowed_without_prompt(const Question *question, const char *action, GCancellable *cancellable)
{
  g_autoptr(PolkitAuthorizationResult) result =
      check_action(question, action, POLKIT_CHECK_AUTHORIZATION_FLAGS_NONE, cancellable, NULL);

  return result && polkit_authorization_result_get_is_authorized(result);
}

static gboolean
takes_prompt(const Question *question, const char *action, GCancellable *cancellable)
{
  g_autoptr(PolkitAuthorizationResult) result =
      check_action(question, action, POLKIT_CHECK_AUTHORIZATION_FLAGS_NONE, cancellable, NULL);

  return result && polkit_authorization_result_get_is_challenge(result);
}

/* Asks for @action, with a prompt if polkit wants one. @what is a phrase for the messages. */
static gboolean
require_action(const Question *question, const char *action, const char *what,
               GCancellable *cancellable, GError **error)
{
  g_autoptr(GError) cause = NULL;
  g_autoptr(PolkitAuthorizationResult) result =
      check_action(question, action, POLKIT_CHECK_AUTHORIZATION_FLAGS_ALLOW_USER_INTERACTION,
                   cancellable, &cause);

  if (!result)
    return fw_fail(error, FW_ERROR_DENIED,
                   _("polkit could not be asked for permission: %s. Check that it runs "
                     "and has Flamewatch’s policy, or record as root."),
                   cause->message);
  if (polkit_authorization_result_get_is_authorized(result))
    return TRUE;
  if (polkit_authorization_result_get_dismissed(result))
    return fw_fail(error, FW_ERROR_DISMISSED, "%s", fw_dismissed_message());
  if (polkit_authorization_result_get_is_challenge(result))
    return fw_fail(error, FW_ERROR_UNANSWERED,
                   _("Recording %s needs an administrator’s password, and no "
                     "authentication agent is there to ask for it. Run it in a desktop "
                     "session or a terminal, use sudo, or record with --unprivileged."),
                   what);
  return fw_fail(
      error, FW_ERROR_DENIED,
      _("Permission to record %s was denied. Try again with an administrator’s password, ask for "
        "the polkit action %s, or record with --unprivileged."),
      what, action);
}

static gboolean
ask_polkit(const Question *question, FwGrant *grant, GCancellable *cancellable, GError **error)
{
  if (question->excess) {
    *grant = FW_GRANT_ALL;
    return require_action(question, FW_ACTION_ALL, question->excess, cancellable, error);
  }
  if ((question->prefers_kernel || question->wish) &&
      is_allowed_without_prompt(question, FW_ACTION_ALL, cancellable)) {
    *grant = FW_GRANT_ALL;
    return TRUE;
  }
  /* A wish causes no prompt. But if there is to be one anyway, it is for the action that serves. */
  if (question->wish && takes_prompt(question, FW_ACTION_OWN, cancellable) &&
      takes_prompt(question, FW_ACTION_ALL, cancellable)) {
    g_autoptr(GError) cause = NULL;

    *grant = FW_GRANT_ALL;
    if (require_action(question, FW_ACTION_ALL, question->wish, cancellable, &cause))
      return TRUE;
    /* The caller may know the password for the narrower action. */
    if (cause->code != FW_ERROR_DENIED) {
      g_propagate_error(error, g_steal_pointer(&cause));
      return FALSE;
    }
  }
  *grant = FW_GRANT_OWN;
  return require_action(question, FW_ACTION_OWN, _("your own processes"), cancellable, error);
}

static void
ask_polkit_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const Question *question = data;
  G_GNUC_UNUSED g_auto(FwLanguage) language = fw_language_begin(question->locale);
  GError *error = NULL;
  FwGrant grant;

  if (ask_polkit(question, &grant, cancellable, &error))
    g_task_return_int(task, grant);
  else
    g_task_return_error(task, error);
}

static gboolean
is_in_our_pid_namespace(int task_fd)
{
  struct stat ours, theirs;

  if (stat("/proc/self/ns/pid", &ours) != 0 || fstatat(task_fd, "ns/pid", &theirs, 0) != 0)
    return FALSE;
  return ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino;
}

/* A Flatpak reaches the bus through a proxy, which is in the host's pid namespace. Flatpak puts
 * this file in the proxy's root folder as well as the app's, and the portals go by it too. */
static gboolean
is_outside_flatpak(int task_fd)
{
  fw_autofd int root_fd = openat(task_fd, "root", O_PATH | O_CLOEXEC);
  struct stat info;

  if (root_fd < 0)
    return FALSE;
  return fstatat(root_fd, ".flatpak-info", &info, AT_SYMLINK_NOFOLLOW) != 0 && errno == ENOENT;
}

/* Whether the sender of @call sees our processes in its own /proc. In doubt, it does not. */
static gboolean
sees_our_processes(GDBusMethodInvocation *call, const FwCaller *caller)
{
  g_autoptr(GVariant) credentials = ask_bus_for_credentials(call);
  fw_autofd int task_fd = -1;
  struct stat owner;
  guint32 pid;

  if (!credentials || !g_variant_lookup(credentials, "ProcessID", "u", &pid))
    return FALSE;
  task_fd = fw_task_open(pid);
  /* The process that connected may have ended, and another user's may have its number. */
  if (task_fd < 0 || fstat(task_fd, &owner) != 0 || owner.st_uid != caller->uid)
    return FALSE;
  return is_in_our_pid_namespace(task_fd) && is_outside_flatpak(task_fd);
}

FwGrant
fw_gate_check_listing(const FwGate *gate, GDBusMethodInvocation *call, const FwCaller *caller)
{
  g_autofree char *sender = g_strdup(g_dbus_method_invocation_get_sender(call));
  const Question question = {.sender = sender};

  if (gate->private_caller || caller->uid == 0 || sees_our_processes(call, caller))
    return FW_GRANT_ALL;
  /* Whoever may record a process can read its arguments from its stack. */
  if (is_allowed_without_prompt(&question, FW_ACTION_ALL, NULL))
    return FW_GRANT_ALL;
  if (is_allowed_without_prompt(&question, FW_ACTION_OWN, NULL))
    return FW_GRANT_OWN;
  return FW_GRANT_NONE;
}

void
fw_gate_authorise(const FwGate *gate, const char *sender, const FwCaller *caller,
                  const FwRequest *request, GCancellable *cancellable, GAsyncReadyCallback callback,
                  gpointer data)
{
  g_autoptr(GTask) task = g_task_new(NULL, cancellable, callback, data);
  G_GNUC_UNUSED g_auto(FwLanguage) language = fw_language_begin(request->locale);
  fw_autofd int task_fd = -1;
  GError *error = NULL;

  if (fw_request_has_task(request)) {
    task_fd = fw_request_open_task(request, &error);
    if (task_fd < 0) {
      g_task_return_error(task, error);
      return;
    }
  }
  if (gate->private_caller) {
    g_task_return_int(task, gate->private_grant);
    return;
  }
  /* polkit would let root pass anyway, so root can record where polkit does not run. */
  if (caller->uid == 0) {
    g_task_return_int(task, FW_GRANT_ALL);
    return;
  }
  /* The action depends on the terms in the filters, so none can be chosen unless they parse. */
  if (!fw_request_check_filters(request, &error)) {
    g_task_return_error(task, error);
    return;
  }
  g_task_set_task_data(task, new_question(sender, caller, request, task_fd), free_question);
  g_task_run_in_thread(task, ask_polkit_in_thread);
}

gboolean
fw_gate_authorise_finish(GAsyncResult *result, FwGrant *grant, GError **error)
{
  gssize granted = g_task_propagate_int(G_TASK(result), error);

  if (granted < 0) {
    *grant = FW_GRANT_NONE;
    return FALSE;
  }
  *grant = (FwGrant)granted;
  return TRUE;
}

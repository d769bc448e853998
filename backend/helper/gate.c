#include "helper/gate.h"

#include "protocol/bus.h"
#include "system/processes.h"

#include <locale.h>
#include <polkit/polkit.h>
#include <sys/stat.h>

/* The bus does not say which of a caller's groups is the primary one. Its process does, and is
 * believed as long as it names one of them. */
static guint32
primary_group(guint32 pid, const guint32 *groups, gsize n_groups)
{
  fw_autofd int task = fw_task_open(pid);
  struct stat owner;

  for (gsize i = 0; i < n_groups && task >= 0 && fstat(task, &owner) == 0; i++)
    if (groups[i] == owner.st_gid)
      return owner.st_gid;
  return groups[0];
}

FwCaller *
fw_gate_identify(const FwGate *gate, GDBusMethodInvocation *call, GError **error)
{

  g_autoptr(GVariant) reply = NULL;
  g_autoptr(GVariant) credentials = NULL;
  g_autoptr(GVariant) list = NULL;
  const guint32 *groups = NULL;
  guint32 uid, pid = 0;
  gsize n_groups = 0;

  if (gate->private_caller)
    return fw_caller_copy(gate->private_caller);
  reply = g_dbus_connection_call_sync(
      g_dbus_method_invocation_get_connection(call), "org.freedesktop.DBus",
      "/org/freedesktop/DBus", "org.freedesktop.DBus", "GetConnectionCredentials",
      g_variant_new("(s)", g_dbus_method_invocation_get_sender(call)), G_VARIANT_TYPE("(a{sv})"),
      G_DBUS_CALL_FLAGS_NONE, -1, NULL, NULL);
  if (reply) {
    credentials = g_variant_get_child_value(reply, 0);
    g_variant_lookup(credentials, "ProcessID", "u", &pid);
    if (g_variant_lookup(credentials, "UnixGroupIDs", "@au", &list))
      groups = g_variant_get_fixed_array(list, &n_groups, sizeof *groups);
  }
  if (n_groups == 0 || !g_variant_lookup(credentials, "UnixUserID", "u", &uid))
    return fw_fail_null(
        error, FW_ERROR_DENIED,
        _("The bus does not say who is calling. Use dbus-daemon 1.14 or dbus-broker."));
  return fw_caller_new(uid, primary_group(pid, groups, n_groups), groups, n_groups);
}

#define MAX_LANGUAGES 16

typedef struct {
  char *sender, *locale;
  const char *excess; /* over the first action, or NULL */
  gboolean would_like_kernel;
} Question;

static void
free_question(gpointer question)
{
  g_free(((Question *)question)->sender);
  g_free(((Question *)question)->locale);
  g_free(question);
}

/* Until the scope ends, this thread's messages are in the caller's language. */
static locale_t
speak(const char *name)
{
  static GMutex mutex;
  static GHashTable *names;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);
  locale_t language = NULL;

  /* The C library keeps every name that it is asked for. */
  names = names ? names : g_hash_table_new(g_str_hash, g_str_equal);
  if (name && g_hash_table_size(names) < MAX_LANGUAGES)
    g_hash_table_add(names, (char *)g_intern_string(name));
  if (name && g_hash_table_contains(names, name))
    language = newlocale(LC_MESSAGES_MASK, name, NULL);

  uselocale(language);
  return language;
}

static void
stop_speaking(locale_t language)
{
  uselocale(LC_GLOBAL_LOCALE);
  freelocale(language);
}
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(locale_t, stop_speaking, NULL)

/* It is kept for good: libpolkit delivers signals to one that another thread has freed. */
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
ask(const Question *question, const char *action, gboolean may_prompt, GCancellable *cancellable,
    GError **error)
{
  PolkitAuthority *authority = get_authority(error);
  g_autoptr(PolkitSubject) subject = polkit_system_bus_name_new(question->sender);

  if (!authority)
    return NULL;
  return polkit_authority_check_authorization_sync(
      authority, subject, action, NULL,
      may_prompt ? POLKIT_CHECK_AUTHORIZATION_FLAGS_ALLOW_USER_INTERACTION
                 : POLKIT_CHECK_AUTHORIZATION_FLAGS_NONE,
      cancellable, error);
}

static void
ask_polkit(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const Question *question = data;
  G_GNUC_UNUSED g_auto(locale_t) language = speak(question->locale);
  const char *action = question->excess ? FW_ACTION_ALL : FW_ACTION_OWN;
  const char *what = question->excess ? question->excess : _("your own processes");
  g_autoptr(PolkitAuthorizationResult) wider =
      !question->excess && question->would_like_kernel
          ? ask(question, FW_ACTION_ALL, FALSE, cancellable, NULL)
          : NULL;
  g_autoptr(PolkitAuthorizationResult) result = NULL;
  g_autoptr(GError) error = NULL;

  if (wider && polkit_authorization_result_get_is_authorized(wider))
    g_task_return_int(task, FW_GRANT_ALL);
  else if (!(result = ask(question, action, TRUE, cancellable, &error)))
    g_task_return_new_error(task, FW_ERROR, FW_ERROR_DENIED,
                            _("polkit could not be asked for permission: %s. Check that it runs "
                              "and has Flamewatch’s policy, or record as root."),
                            error->message);
  else if (polkit_authorization_result_get_is_authorized(result))
    g_task_return_int(task, question->excess ? FW_GRANT_ALL : FW_GRANT_OWN);
  else if (polkit_authorization_result_get_dismissed(result))
    g_task_return_new_error(task, FW_ERROR, FW_ERROR_DISMISSED, "%s", fw_dismissed_message());
  else if (polkit_authorization_result_get_is_challenge(result))
    g_task_return_new_error(task, FW_ERROR, FW_ERROR_UNANSWERED,
                            _("Recording %s needs an administrator’s password, and no "
                              "authentication agent is there to ask for it. Run it in a desktop "
                              "session or a terminal, use sudo, or record with --unprivileged."),
                            what);
  else
    g_task_return_new_error(
        task, FW_ERROR, FW_ERROR_DENIED,
        _("Permission to record %s was denied. Try again with an administrator’s password, ask for "
          "the polkit action %s, or record with --unprivileged."),
        what, action);
}

void
fw_gate_authorise(const FwGate *gate, const char *sender, const FwCaller *caller,
                  const FwRequest *request, GCancellable *cancellable, GAsyncReadyCallback callback,
                  gpointer data)
{
  g_autoptr(GTask) task = g_task_new(NULL, cancellable, callback, data);
  G_GNUC_UNUSED g_auto(locale_t) language = speak(request->locale);
  GError *error = NULL;
  fw_autofd int task_fd = fw_request_has_task(request) ? fw_request_open_task(request, &error) : -1;
  Question *question;

  if (error) {
    g_task_return_error(task, error);
    return;
  }
  /* polkit would let root pass anyway, and need not run for that. */
  if (gate->private_caller || caller->uid == 0) {
    g_task_return_int(task, gate->private_caller ? gate->private_grant : FW_GRANT_ALL);
    return;
  }
  if (!fw_request_check_filters(request, &error)) {
    g_task_return_error(task, error);
    return;
  }
  question = g_memdup2(&(Question){g_strdup(sender), g_strdup(request->locale),
                                   fw_request_exceeds_own(request, caller, task_fd)},
                       sizeof *question);
  for (guint i = 0; i < request->events->len; i++)
    question->would_like_kernel |=
        ((FwEventSpec *)request->events->pdata[i])->kernel == FW_KERNEL_AUTO;
  g_task_set_task_data(task, question, free_question);
  g_task_run_in_thread(task, ask_polkit);
}

gboolean
fw_gate_authorise_finish(GAsyncResult *result, FwGrant *grant, GError **error)
{
  gssize granted = g_task_propagate_int(G_TASK(result), error);

  *grant = granted < 0 ? FW_GRANT_NONE : (FwGrant)granted;
  return granted >= 0;
}

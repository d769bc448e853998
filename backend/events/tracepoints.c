#include "events/tracepoints.h"

#include "base/text.h"

#include <fcntl.h>
#include <sys/mount.h>

/* A mount of tracefs that is attached nowhere, and ends with its descriptor. -1 on failure. */
static int
mount_private_tracefs(void)
{
  fw_autofd int context = fsopen("tracefs", FSOPEN_CLOEXEC);

  if (context < 0 || fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) != 0)
    return -1;
  return fsmount(context, FSMOUNT_CLOEXEC, 0);
}

static int
open_tracefs(void)
{
  fw_autofd int root = open("/sys/kernel/tracing", O_PATH | O_CLOEXEC);

  /* The folder is there, but empty, where nothing is mounted on it. */
  if (root >= 0 && faccessat(root, "events", F_OK, AT_EACCESS) == 0)
    return fw_steal_fd(&root);
  return mount_private_tracefs();
}

/* NULL if it cannot be read. */
static char *
read_tracefs(const char *path)
{
  fw_autofd int root = open_tracefs();
  fw_autofd int file = -1;
  gsize length;

  if (root < 0)
    return NULL;
  file = openat(root, path, O_RDONLY | O_CLOEXEC);
  return fw_read_fd(file, &length);
}

GStrv
fw_tracepoints_list(void)
{
  g_autofree char *text = read_tracefs("available_events");
  GStrv names;

  if (!text)
    return NULL;
  names = g_strsplit(g_strstrip(text), "\n", -1);
  qsort(names, g_strv_length(names), sizeof *names, fw_compare_strings);
  return names;
}

gboolean
fw_tracepoint_id(const char *name, guint64 *id, GError **error)
{
  g_autofree char *path = g_strdelimit(g_strdup_printf("events/%s/id", name), ":", '/');
  g_autofree char *text = read_tracefs(path);
  g_auto(GStrv) names = NULL;
  const char *nearest;

  if (text && g_ascii_string_to_unsigned(g_strstrip(text), 10, 0, G_MAXUINT32, id, NULL))
    return TRUE;
  names = fw_tracepoints_list();
  if (!names)
    return fw_fail(error, FW_ERROR_EVENT,
                   _("The kernel’s tracepoints cannot be read, so “%s” cannot be recorded. They "
                     "need tracefs and an administrator’s permission."),
                   name);
  nearest = fw_nearest_word(name, (const char *const *)names);
  if (nearest)
    return fw_fail(error, FW_ERROR_EVENT, _("There is no tracepoint “%s”. Did you mean “%s”?"),
                   name, nearest);
  return fw_fail(
      error, FW_ERROR_EVENT,
      _("This kernel has no tracepoint “%s”. As root, “flamewatch-cli events” lists those it has."),
      name);
}

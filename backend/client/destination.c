#include "client/destination.h"

#include "protocol/caller.h"
#include "system/processes.h"

#include <fcntl.h>
#include <gio/gio.h>
#include <sys/stat.h>

#define STAGING_TEMPLATE "/var/tmp/flamewatch-XXXXXX"

/* A recorder that stays root has no capabilities, and so cannot write in a user's folder. */
static gboolean
needs_staging(const char *path)
{
  g_autoptr(FwCaller) self = fw_caller_self();

  return self->uid == 0 && !fw_caller_can_write_beside(self, path);
}

static gboolean
read_id(const char *variable, guint64 *id)
{
  const char *text = g_getenv(variable);

  return text && g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT32 - 1, id, NULL);
}

/* The user who ran sudo, if a recorder of @path can work as that user. Otherwise NULL. */
static FwCaller *
find_borrower(const char *path)
{
  g_autoptr(FwCaller) user = NULL;
  guint64 uid, gid;

  if (geteuid() != 0 || !read_id("SUDO_UID", &uid) || !read_id("SUDO_GID", &gid) || uid == 0)
    return NULL;
  /* That user's recorder could not see root's processes. */
  if (fw_proc_hides_processes())
    return NULL;
  user = fw_caller_new(uid, gid, NULL, 0);
  if (!fw_caller_can_write_beside(user, path))
    return NULL;
  return g_steal_pointer(&user);
}

static void
use_staging_folder(FwDestination *destination)
{
  g_autofree char *folder = g_strdup(STAGING_TEMPLATE);

  if (!g_mkdtemp(folder)) {
    /* Creating this file fails too, and that is what the user is told. */
    destination->path = g_build_filename(STAGING_TEMPLATE, "session", NULL);
    return;
  }
  destination->path = g_build_filename(folder, "session", NULL);
  destination->staging = g_steal_pointer(&folder);
}

static void
use_own_folder(FwDestination *destination)
{
  FwOutput *output = destination->output;

  destination->path = g_strdup(output->path);
  /* The old session is set aside, so that it can be put back if the new one never starts. */
  if ((output->flags & FW_OUTPUT_REPLACE) && !destination->has_replaced)
    destination->has_replaced = fw_session_rename(output->path, output->temporary);
}

static gboolean
create_file(FwDestination *destination)
{
  destination->fd = open(destination->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  return destination->fd >= 0;
}

/* Returns FALSE, and leaves no file, if there is nobody to lend it to or the file system refuses.
 */
static gboolean
create_lent_file(FwDestination *destination)
{
  g_autoptr(FwCaller) borrower = find_borrower(destination->output->path);
  struct stat info;

  if (!borrower)
    return FALSE;
  use_own_folder(destination);
  if (create_file(destination) && fstat(destination->fd, &info) == 0 &&
      fchown(destination->fd, borrower->uid, borrower->gid) == 0) {
    destination->is_lent = TRUE;
    destination->own_gid = info.st_gid;
    return TRUE;
  }
  if (destination->fd >= 0)
    unlink(destination->path);
  fw_close(&destination->fd);
  g_clear_pointer(&destination->path, g_free);
  return FALSE;
}

static FwDestination *
new_destination(const char *path, gboolean replace, gboolean may_lend, GError **error)
{
  FwOutputFlags flags = FW_OUTPUT_SESSION;
  g_autoptr(FwDestination) destination = NULL;
  FwOutput *output;

  if (replace)
    flags |= FW_OUTPUT_REPLACE;
  output = fw_output_new(path, flags, error);
  if (!output)
    return NULL;
  destination = g_new0(FwDestination, 1);
  destination->output = output;
  destination->fd = -1;
  if (may_lend && create_lent_file(destination))
    return g_steal_pointer(&destination);
  if (needs_staging(output->path))
    use_staging_folder(destination);
  else
    use_own_folder(destination);
  if (!create_file(destination)) {
    fw_fail_output(destination->path, error);
    return NULL;
  }
  return g_steal_pointer(&destination);
}

FwDestination *
fw_destination_new(const char *path, gboolean replace, GError **error)
{
  return new_destination(path, replace, FALSE, error);
}

FwDestination *
fw_destination_new_for_recorder(const char *path, gboolean replace, GError **error)
{
  return new_destination(path, replace, TRUE, error);
}

void
fw_destination_start(FwDestination *destination)
{
  destination->has_started = TRUE;
  fw_session_remove(destination->output->temporary);
}

/* Copies @from to @to, each with @suffix appended. A missing file is not an error. */
static gboolean
copy_file(const char *from, const char *to, const char *suffix, GError **error)
{
  g_autofree char *source_path = g_strconcat(from, suffix, NULL);
  g_autofree char *target_path = g_strconcat(to, suffix, NULL);
  g_autoptr(GFile) source = g_file_new_for_path(source_path);
  g_autoptr(GFile) target = g_file_new_for_path(target_path);

  if (access(source_path, F_OK) != 0)
    return TRUE;
  return g_file_copy(source, target, G_FILE_COPY_OVERWRITE, NULL, NULL, NULL, error);
}

gboolean
fw_destination_finish(FwDestination *destination, GError **error)
{
  FwOutput *output = destination->output;

  if (destination->is_lent && fchown(destination->fd, geteuid(), destination->own_gid) != 0)
    return fw_fail_output(destination->path, error);
  if (!destination->staging)
    return TRUE;
  if (copy_file(destination->path, output->temporary, "", error) &&
      copy_file(destination->path, output->temporary, "-wal", error) &&
      fw_output_commit(output, error)) {
    fw_session_remove(destination->path);
    return TRUE;
  }
  g_prefix_error(error, _("The session is in “%s”, and could not be moved. "), destination->path);
  return FALSE;
}

void
fw_destination_free(FwDestination *destination)
{
  if (!destination->has_started && destination->fd >= 0)
    fw_session_remove(destination->path);
  if (!destination->has_started && destination->has_replaced)
    fw_session_rename(destination->output->temporary, destination->output->path);
  if (destination->staging)
    rmdir(destination->staging);
  fw_close(&destination->fd);
  fw_output_free(destination->output);
  g_free(destination->staging);
  g_free(destination->path);
  g_free(destination);
}

#include "client/destination.h"

#include "protocol/caller.h"

#include <fcntl.h>
#include <gio/gio.h>
#include <sys/stat.h>

#define STAGING_TEMPLATE "/var/tmp/flamewatch-XXXXXX"

static gpointer
can_write_in(gpointer folder)
{
  return GINT_TO_POINTER(faccessat(AT_FDCWD, folder, W_OK | X_OK, AT_EACCESS) == 0);
}

/* Under sudo the recorder is root without capabilities, which cannot write in a user's folder. */
static gboolean
needs_staging(const char *path)
{
  g_autofree char *folder = g_path_get_dirname(path);
  g_autoptr(FwCaller) self = fw_caller_self();

  return self->uid == 0 && !fw_caller_run(self, can_write_in, folder);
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

FwDestination *
fw_destination_new(const char *path, gboolean replace, GError **error)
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
  if (needs_staging(output->path)) {
    use_staging_folder(destination);
  } else {
    destination->path = g_strdup(output->path);
    /* The old session is set aside, so that it can be put back if the new one never starts. */
    if (replace)
      destination->has_replaced = fw_session_rename(output->path, output->temporary);
  }
  destination->fd = open(destination->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (destination->fd < 0) {
    fw_fail_output(destination->path, error);
    return NULL;
  }
  return g_steal_pointer(&destination);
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

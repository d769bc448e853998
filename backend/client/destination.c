/* A recording is written under its own name, so that others can read it meanwhile. Only if that
 * name has a session already does it start under a temporary one. It takes the name in one step,
 * once it is a session itself.
 *
 * SQLite writes through descriptors, so the file can be renamed or removed at any time. A renamed
 * file gets its log sent after it. A removed one is still written, and is copied out at the end. */
#include "client/destination.h"

#include "protocol/caller.h"
#include "session/folder.h"
#include "session/session.h"
#include "system/processes.h"

#include <fcntl.h>
#include <gio/gio.h>
#include <sys/fsuid.h>
#include <sys/sendfile.h>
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

  destination->is_replacing = access(output->path, F_OK) == 0;
  destination->path = g_strdup(destination->is_replacing ? output->temporary : output->path);
  /* It only reserved a name. */
  unlink(output->temporary);
}

static gboolean
create_file(FwDestination *destination)
{
  destination->fd = open(destination->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (destination->fd < 0)
    return FALSE;
  fw_session_mark_live(destination->fd);
  destination->attendance_fd = fw_session_mark_attended(destination->path);
  return TRUE;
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
  fw_close(&destination->attendance_fd);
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
  destination->fd = destination->attendance_fd = destination->log_fd = -1;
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

static void
take_path(FwDestination *destination, char *path)
{
  g_free(destination->path);
  destination->path = path;
}

/* The borrower controls the folder, and could turn any name in it into a link. So while a file is
 * lent, this thread uses names with that user's rights. */
static void
act_as_owner(const FwDestination *destination)
{
  struct stat info;

  if (destination->is_lent && fstat(destination->fd, &info) == 0) {
    setfsgid(info.st_gid);
    setfsuid(info.st_uid);
  }
}

static void
act_as_self(const FwDestination *destination)
{
  if (destination->is_lent) {
    setfsuid(geteuid());
    setfsgid(getegid());
  }
}

static char *
log_of(const char *path)
{
  return g_strconcat(path, "-wal", NULL);
}

void
fw_destination_start(FwDestination *destination)
{
  g_autofree char *log = log_of(destination->path);
  FwOutput *output = destination->output;

  destination->has_started = TRUE;
  act_as_owner(destination);
  destination->log_fd = open(log, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  act_as_self(destination);
  if (!destination->is_replacing)
    return;
  /* Another recording may have taken the name while this one waited for a password. */
  if (fw_output_may_commit(output) && fw_session_rename(destination->path, output->path))
    take_path(destination, g_strdup(output->path));
  else
    fw_output_keep_temporary(output);
}

/* Whether the log beside @path is that of this recording. */
static gboolean
has_own_log(const FwDestination *destination, const char *path)
{
  g_autofree char *log = log_of(path);
  struct stat named, held;

  return lstat(log, &named) == 0 && fstat(destination->log_fd, &held) == 0 &&
         named.st_dev == held.st_dev && named.st_ino == held.st_ino;
}

/* When a whole folder is renamed, the log has come along. */
static void
follow_rename(FwDestination *destination)
{
  g_autofree char *path = fw_current_path(destination->fd);
  g_autofree char *resolved = realpath(destination->path, NULL);

  if (!path || g_strcmp0(path, resolved) == 0)
    return;
  if (has_own_log(destination, destination->path))
    fw_session_move_companions(destination->path, path);
  take_path(destination, g_steal_pointer(&path));
}

static void
warn(const FwRecordObserver *observer, const char *format, const char *path)
{
  g_autofree char *text = g_strdup_printf(format, path);

  if (observer->warn)
    observer->warn(text, observer->data);
}

void
fw_destination_check(FwDestination *destination, const FwRecordObserver *observer)
{
  struct stat info;

  if (destination->is_removed || fstat(destination->fd, &info) != 0)
    return;
  if (info.st_nlink == 0) {
    destination->is_removed = TRUE;
    warn(observer, _("“%s” was removed. The recording goes on, and is saved when it ends."),
         destination->path);
    return;
  }
  act_as_owner(destination);
  follow_rename(destination);
  act_as_self(destination);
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

static gboolean
copy_descriptor(int fd, const char *to, GError **error)
{
  fw_autofd int copy = open(to, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
  off_t offset = 0;
  gssize n_copied;

  do
    n_copied = sendfile(copy, fd, &offset, G_MAXINT32 / 2);
  while (n_copied > 0);
  return n_copied == 0 || fw_fail_output(to, error);
}

/* Makes a single file at the destination's path from the two that were written, whatever has become
 * of their names. Whoever still reads those keeps them. */
static gboolean
rebuild(const FwDestination *destination, GError **error)
{
  g_autoptr(FwOutput) scratch =
      fw_output_new(destination->path, FW_OUTPUT_SESSION | FW_OUTPUT_REPLACE, error);
  g_autofree char *log = scratch ? log_of(scratch->temporary) : NULL;

  if (!scratch || !copy_descriptor(destination->fd, scratch->temporary, error))
    return FALSE;
  if (fw_session_needs_log(destination->fd) && destination->log_fd >= 0 &&
      !copy_descriptor(destination->log_fd, log, error))
    return FALSE;
  return fw_session_copy(scratch->temporary, destination->path, error);
}

/* A removed file gets its name back, or else a place in a folder of our own. */
static gboolean
rescue(FwDestination *destination, GError **error)
{
  g_autoptr(FwOutput) free_name = fw_output_new(destination->path, FW_OUTPUT_SESSION, NULL);

  if (!free_name) {
    g_autofree char *folder = g_strdup(STAGING_TEMPLATE);

    if (!g_mkdtemp(folder))
      return fw_fail_output(STAGING_TEMPLATE, error);
    take_path(destination, g_build_filename(folder, "rescued.flamewatch", NULL));
  }
  return rebuild(destination, error);
}

static gboolean
make_single_file(FwDestination *destination, const FwRecordObserver *observer, GError **error)
{
  g_autofree char *log = log_of(destination->path);

  if (destination->is_removed)
    return rescue(destination, error);
  if (destination->may_be_written)
    return TRUE;
  fw_session_remove_spent_log(destination->fd);
  if (!fw_session_needs_log(destination->fd))
    return TRUE;
  fw_session_unmark_live(destination->fd);
  if (!has_own_log(destination, destination->path))
    return rebuild(destination, error);
  if (!fw_session_copy(destination->path, destination->path, NULL))
    warn(observer, _("A part of the session is in “%s”. Keep and copy both files together."), log);
  return TRUE;
}

static gboolean
move_out_of_staging(FwDestination *destination, GError **error)
{
  FwOutput *output = destination->output;

  if (copy_file(destination->path, output->temporary, "", error) &&
      copy_file(destination->path, output->temporary, "-wal", error) &&
      fw_output_commit(output, error)) {
    fw_session_remove(destination->path);
    take_path(destination, g_strdup(output->path));
    return TRUE;
  }
  g_prefix_error(error, _("The session is in “%s”, and could not be moved. "), destination->path);
  return FALSE;
}

static gboolean
finish_as_owner(FwDestination *destination, const FwRecordObserver *observer, const char *folder,
                GError **error)
{
  if (!make_single_file(destination, observer, error))
    return FALSE;
  if (folder)
    fw_session_add_folder(destination->path, folder);
  return TRUE;
}

gboolean
fw_destination_finish(FwDestination *destination, const FwRecordObserver *observer, FwPlan *plan,
                      FwOutcome *outcome, GError **error)
{
  gboolean is_command = plan->request->target == FW_TARGET_COMMAND;
  const char *folder = plan->folder ? plan->folder : ".";
  gboolean is_whole;

  fw_destination_check(destination, observer);
  act_as_owner(destination);
  is_whole = finish_as_owner(destination, observer,
                             is_command && !destination->may_be_written ? folder : NULL, error);
  act_as_self(destination);
  if (!is_whole)
    return FALSE;
  if (destination->is_lent && fchown(destination->fd, geteuid(), destination->own_gid) != 0)
    return fw_fail_output(destination->path, error);
  if (destination->staging && !move_out_of_staging(destination, error))
    return FALSE;
  if (strcmp(destination->path, destination->output->path) != 0) {
    g_free(plan->output);
    plan->output = g_strdup(destination->path);
  }
  outcome->saving = destination->is_removed ? FW_RESCUED : FW_SAVED;
  return TRUE;
}

void
fw_destination_free(FwDestination *destination)
{
  if (!destination->has_started && destination->fd >= 0)
    fw_session_remove(destination->path);
  if (destination->staging)
    rmdir(destination->staging);
  fw_close(&destination->fd);
  fw_close(&destination->attendance_fd);
  fw_close(&destination->log_fd);
  fw_output_free(destination->output);
  g_free(destination->staging);
  g_free(destination->path);
  g_free(destination);
}

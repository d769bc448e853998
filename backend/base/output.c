#include "base/output.h"

#include "base/signals.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

/* The files that SQLite keeps beside a database. */
static const char *const companions[] = {"-wal", "-shm", "-journal"};

void
fw_session_move_companions(const char *from, const char *to)
{
  for (guint i = 0; i < G_N_ELEMENTS(companions); i++) {
    g_autofree char *old_name = g_strconcat(from, companions[i], NULL);
    g_autofree char *new_name = g_strconcat(to, companions[i], NULL);

    /* A log left by the replaced session would be played into the new one. */
    if (rename(old_name, new_name) != 0)
      unlink(new_name);
  }
}

gboolean
fw_session_rename(const char *from, const char *to)
{
  if (rename(from, to) != 0)
    return FALSE;
  fw_session_move_companions(from, to);
  return TRUE;
}

void
fw_session_remove_companions(const char *path)
{
  for (guint i = 0; i < G_N_ELEMENTS(companions); i++) {
    g_autofree char *name = g_strconcat(path, companions[i], NULL);

    unlink(name);
  }
}

void
fw_session_remove(const char *path)
{
  unlink(path);
  fw_session_remove_companions(path);
}

char *
fw_current_path(int fd)
{
  g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", fd);
  g_autofree char *path = g_file_read_link(link, NULL);
  struct stat opened, named;

  if (!path || fstat(fd, &opened) != 0 || lstat(path, &named) != 0 ||
      named.st_dev != opened.st_dev || named.st_ino != opened.st_ino)
    return NULL;
  return g_steal_pointer(&path);
}

gboolean
fw_fail_output(const char *path, GError **error)
{
  if (errno == ENOSPC || errno == EDQUOT)
    return fw_fail(error, FW_ERROR_OUTPUT,
                   _("The disk with “%s” is full. Free some space, or write to another disk."),
                   path);
  return fw_fail(error, FW_ERROR_OUTPUT,
                 _("“%s” cannot be written: %s. Choose a file in a folder that you can write to."),
                 path, g_strerror(errno));
}

/* A lock on a byte that SQLite does not use. It belongs to the open file and not to a process, so
 * it lasts as long as the client or the recorder does. */
static struct flock
recording_lock(void)
{
  return (struct flock){.l_type = F_WRLCK, .l_start = G_MAXINT32 - 1, .l_len = 1};
}

/* The byte before that, which only the client locks. */
static struct flock
client_lock(void)
{
  struct flock lock = recording_lock();

  lock.l_start--;
  return lock;
}

int
fw_session_mark_attended(const char *path)
{
  struct flock lock = client_lock();
  int fd = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);

  fcntl(fd, F_OFD_SETLK, &lock);
  return fd;
}

void
fw_session_mark_live(int fd)
{
  struct flock lock = recording_lock();

  fcntl(fd, F_OFD_SETLK, &lock);
}

void
fw_session_unmark_live(int fd)
{
  struct flock lock = recording_lock();

  lock.l_type = F_UNLCK;
  fcntl(fd, F_OFD_SETLK, &lock);
}

static gboolean
is_locked(int fd, struct flock lock)
{
  return fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

/* A recorder whose client has gone needs a moment to end, so this waits for that. It does not wait
 * for any other, or --force would replace a recording that was still running when it was asked. */
static gboolean
is_being_recorded(const char *path)
{
  enum { ATTEMPTS = 100, PAUSE_US = 30000 };
  fw_autofd int fd = open(path, O_RDONLY | O_CLOEXEC);

  for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
    if (!is_locked(fd, recording_lock()))
      return FALSE;
    if (is_locked(fd, client_lock()))
      return TRUE;
    g_usleep(PAUSE_US);
  }
  return TRUE;
}

/* Refuses to go on unless @path is free, or is a file that may be replaced. */
static gboolean
check_existing(const char *path, FwOutputFlags flags, GError **error)
{
  struct stat info;

  if (stat(path, &info) != 0) {
    gboolean names_a_file = *path && !g_str_has_suffix(path, "/");

    if (errno == ENOENT && names_a_file)
      return TRUE;
    return fw_fail_output(path, error);
  }
  if (!S_ISREG(info.st_mode))
    return fw_fail(error, FW_ERROR_OUTPUT,
                   _("“%s” is a folder or a device. Give the name of a file."), path);
  if (is_being_recorded(path))
    return fw_fail(error, FW_ERROR_OUTPUT,
                   _("“%s” is still being recorded. Choose another name, or end that recording."),
                   path);
  if (!(flags & FW_OUTPUT_REPLACE))
    return fw_fail(error, FW_ERROR_OUTPUT,
                   _("“%s” exists. Choose another name, or add --force to replace it."), path);
  if (access(path, W_OK) != 0)
    return fw_fail_output(path, error);
  return TRUE;
}

/* Links are followed, so that replacing a file through a link keeps the link. */
static char *
make_absolute(const char *path)
{
  g_autofree char *current = NULL;
  char *existing = realpath(path, NULL);

  if (existing)
    return existing;
  if (g_path_is_absolute(path))
    return g_strdup(path);
  current = g_get_current_dir();
  return g_build_filename(current, path, NULL);
}

FwOutput *
fw_output_new(const char *path, FwOutputFlags flags, GError **error)
{
  g_autofree char *absolute = NULL;
  g_autofree char *folder = NULL;
  g_autofree char *temporary = NULL;
  fw_autofd int fd = -1;
  FwOutput *output;

  if (!check_existing(path, flags, error))
    return NULL;
  absolute = make_absolute(path);
  folder = g_path_get_dirname(absolute);
  temporary = g_build_filename(folder, ".flamewatch-XXXXXX", NULL);
  fd = g_mkstemp_full(temporary, O_RDWR | O_CLOEXEC, flags & FW_OUTPUT_SESSION ? 0600 : 0666);
  if (fd < 0) {
    fw_fail_output(path, error);
    return NULL;
  }

  output = g_new(FwOutput, 1);
  *output = (FwOutput){
      .path = g_steal_pointer(&absolute),
      .temporary = g_steal_pointer(&temporary),
      .flags = flags,
  };
  fw_temporary_remember(output->temporary);
  return output;
}

gboolean
fw_output_spares(const FwOutput *output, const char *input, GError **error)
{
  struct stat a, b;

  if (stat(output->path, &a) == 0 && stat(input, &b) == 0 && a.st_dev == b.st_dev &&
      a.st_ino == b.st_ino)
    return fw_fail(error, FW_ERROR_OUTPUT,
                   _("“%s” is the input, which would be lost. Choose another name for the output."),
                   input);
  return TRUE;
}

static gboolean
move_into_place(const FwOutput *output)
{
  if (output->flags & FW_OUTPUT_SESSION)
    return fw_session_rename(output->temporary, output->path);
  return rename(output->temporary, output->path) == 0;
}

void
fw_output_keep_temporary(FwOutput *output)
{
  fw_temporary_forget(output->temporary);
  g_clear_pointer(&output->temporary, g_free);
}

gboolean
fw_output_may_commit(const FwOutput *output)
{
  return check_existing(output->path, output->flags, NULL);
}

gboolean
fw_output_commit(FwOutput *output, GError **error)
{
  fw_autofd int fd = open(output->temporary, O_RDONLY | O_CLOEXEC);

  if (!check_existing(output->path, output->flags, error))
    return FALSE;
  if (fd < 0 || fsync(fd) != 0 || !move_into_place(output))
    return fw_fail_output(output->path, error);
  fw_output_keep_temporary(output);
  return TRUE;
}

void
fw_output_free(FwOutput *output)
{
  if (output->temporary) {
    fw_session_remove(output->temporary);
    fw_temporary_forget(output->temporary);
  }
  g_free(output->temporary);
  g_free(output->path);
  g_free(output);
}

static const char *
scratch_folder(void)
{
  const char *chosen = g_getenv("TMPDIR");

  return chosen ? chosen : "/var/tmp";
}

gboolean
fw_fail_scratch(GError **error)
{
  return fw_fail(
      error, FW_ERROR_OUTPUT,
      _("A temporary file in “%s” cannot be written: %s. Set TMPDIR to a folder with more room."),
      scratch_folder(), g_strerror(errno));
}

FILE *
fw_open_scratch(GError **error)
{
  g_autofree char *path = g_build_filename(scratch_folder(), "flamewatch-XXXXXX", NULL);
  int fd = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);

  if (fd < 0) {
    fw_fail_scratch(error);
    return NULL;
  }
  unlink(path);
  return fdopen(fd, "w+");
}

#include "base/base.h"

#include <fcntl.h>
#include <locale.h>
#include <sys/stat.h>
#include <time.h>

GQuark
fw_error_quark(void)
{
  return g_quark_from_static_string("fw-error-quark");
}

char *
fw_path_beside_program(const char *name)
{
  g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
  g_autofree char *folder = g_path_get_dirname(self ? self : "/");

  return g_canonicalize_filename(name, folder);
}

void
fw_init_locale(void)
{
  g_autofree char *built = fw_path_beside_program("po");

  setlocale(LC_ALL, "");
  bindtextdomain(GETTEXT_PACKAGE, g_file_test(built, G_FILE_TEST_IS_DIR) ? built : FW_LOCALEDIR);
  bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
  textdomain(GETTEXT_PACKAGE);
}

int
fw_reopen_regular(int handle)
{
  char path[32];
  struct stat info;

  if (handle < 0 || fstat(handle, &info) != 0 || !S_ISREG(info.st_mode))
    return -1;
  g_snprintf(path, sizeof path, "/proc/self/fd/%d", handle);
  return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

char *
fw_read_line(const char *format, ...)
{
  g_autofree char *path = NULL;
  char *contents = NULL;
  va_list args;

  va_start(args, format);
  path = g_strdup_vprintf(format, args);
  va_end(args);
  if (!g_file_get_contents(path, &contents, NULL, NULL))
    return NULL;
  return g_strstrip(contents);
}

char *
fw_read_fd(int fd, gsize *length)
{
  g_autoptr(GIOChannel) channel = NULL;
  char *contents = NULL;

  if (fd < 0)
    return NULL;
  channel = g_io_channel_unix_new(fd);
  g_io_channel_set_encoding(channel, NULL, NULL);
  g_io_channel_set_buffer_size(channel, 65536);
  g_io_channel_read_to_end(channel, &contents, length, NULL);
  return contents;
}

guint64
fw_now_ns(void)
{
  struct timespec now;

  clock_gettime(CLOCK_MONOTONIC, &now);
  return (guint64)now.tv_sec * 1000000000 + now.tv_nsec;
}

int
fw_compare_strings(gconstpointer a, gconstpointer b)
{
  return strcmp(*(char *const *)a, *(char *const *)b);
}

gboolean
fw_progress_report(const FwProgress *progress, double fraction, GError **error)
{
  if (progress && !progress->report(fraction, progress->data))
    return fw_fail(error, FW_ERROR_CANCELLED, _("Cancelled."));
  return TRUE;
}

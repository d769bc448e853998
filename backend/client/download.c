#include "client/download.h"

#include <elfutils/debuginfod.h>

const char *
fw_download_servers(GError **error)
{
  const char *servers = g_getenv(DEBUGINFOD_URLS_ENV_VAR);

  if (!servers || !servers[strspn(servers, " ")])
    return fw_fail_null(
        error, FW_ERROR_INVALID,
        _("No debuginfod server is known. Set DEBUGINFOD_URLS to that of your distribution."));
  return servers;
}

static int
on_progress(debuginfod_client *client, long done, long total)
{
  return !fw_progress_report(debuginfod_get_user_data(client),
                             total > 0 ? MIN((double)done / (double)total, 1) : -1, NULL);
}

int
fw_download(const char *build_id, gboolean is_debug, const FwProgress *progress)
{
  debuginfod_client *client = debuginfod_begin();
  int fd;

  if (!client)
    return -1;
  debuginfod_set_user_data(client, (gpointer)progress);
  debuginfod_set_progressfn(client, on_progress);
  fd = (is_debug ? debuginfod_find_debuginfo
                 : debuginfod_find_executable)(client, (const guchar *)build_id, 0, NULL);
  debuginfod_end(client);
  return MAX(fd, -1);
}

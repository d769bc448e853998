#include "client/download.h"

#include <elfutils/debuginfod.h>

const char *
fw_download_servers(GError **error)
{
  const char *servers = g_getenv(DEBUGINFOD_URLS_ENV_VAR);

  if (!servers || strspn(servers, " ") == strlen(servers))
    return fw_fail_null(
        error, FW_ERROR_INVALID,
        _("No debuginfod server is known. Set DEBUGINFOD_URLS to that of your distribution."));
  return servers;
}

/* Returns 1 to cancel the download. */
static int
on_progress(debuginfod_client *client, long done, long total)
{
  double fraction = -1; /* while the size is unknown */

  if (total > 0)
    fraction = MIN((double)done / (double)total, 1);
  return fw_progress_report(debuginfod_get_user_data(client), fraction, NULL) ? 0 : 1;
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
  /* A length of 0 says that the id is hexadecimal text. */
  if (is_debug)
    fd = debuginfod_find_debuginfo(client, (const guchar *)build_id, 0, NULL);
  else
    fd = debuginfod_find_executable(client, (const guchar *)build_id, 0, NULL);
  debuginfod_end(client);
  /* A failure is a negated errno. */
  return fd >= 0 ? fd : -1;
}

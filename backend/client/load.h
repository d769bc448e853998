/* Lets a traced program go from its exec as far as having its libraries loaded, and stops it again
 * before any constructor runs. Only then are the addresses of its variables known. Only its tracer
 * may call this. */
#pragma once

#include <glib.h>

/* Returns FALSE if it ends instead. It is then not reaped. */
gboolean fw_run_loader(int pid);

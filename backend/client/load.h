/* Lets a held command go as far as having its libraries loaded, and holds it again before any
 * constructor runs. Only then are the addresses of its variables known. It is traced meanwhile, so
 * the same thread must release it. */
#pragma once

#include "client/launch.h"

gboolean fw_launch_load(FwLaunch *launch, GError **error);

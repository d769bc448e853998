/* Opens and closes the branches of the tree of processes: by their arrows, by the Left and Right
 * keys, and for a search. */
#pragma once

#include "ui/common/table-view.h"

/* @view shows only tables from fw_processes_table(). */
void fw_process_branches_attach(FwTableView *view);

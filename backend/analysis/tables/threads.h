/* The table of what each thread costs, with the costliest first. Any thread. */
#pragma once

#include "analysis/tables/table.h"

FwTable *fw_threads_table(FwSelection *selection);

/* The threads that the user could pick: those of @selection, as if its filter had chosen none.
 * People see each thread's name first, and no times. */
FwTable *fw_thread_choices_table(FwSelection *selection);

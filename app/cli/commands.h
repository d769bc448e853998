/* The subcommands, each of which has a file of its own. Results go to standard output, and all else
 * to standard error. */
#pragma once

#include "cli/options.h"

#include <stdlib.h>

extern const FwCommand fw_record_command;
extern const FwCommand fw_import_command;
extern const FwCommand fw_report_command;
extern const FwCommand fw_export_command;
extern const FwCommand fw_diff_command;
extern const FwCommand fw_names_command;
extern const FwCommand fw_events_command;
extern const FwCommand fw_doctor_command;

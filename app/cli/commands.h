/* The subcommands, each of which has a file of its own. Results go to standard output, and all else
 * to standard error. */
#pragma once

#include "cli/options.h"

#include <stdlib.h>

extern const FwSubcommand fw_record_command;
extern const FwSubcommand fw_import_command;
extern const FwSubcommand fw_report_command;
extern const FwSubcommand fw_export_command;
extern const FwSubcommand fw_diff_command;
extern const FwSubcommand fw_names_command;
extern const FwSubcommand fw_events_command;
extern const FwSubcommand fw_doctor_command;

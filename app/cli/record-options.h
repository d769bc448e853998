/* Turns the command line of `record` into a plan. Only the main thread. */
#pragma once

#include "cli/options.h"
#include "client/plan.h"

extern const FwOption fw_record_options[];

/* @command is the one that has those options. */
FwPlan *fw_parse_record_options(const FwSubcommand *command, int argc, char **argv, GError **error);

/* The helper's names on D-Bus, and its errors. */
#pragma once

#include "base/base.h"

#include <gio/gio.h>

#define FW_HELPER_NAME "org.flamewatch.Helper1"
#define FW_HELPER_PATH "/org/flamewatch/Helper1"
#define FW_HELPER_INTERFACE FW_HELPER_NAME

#define FW_ACTION_OWN "org.flamewatch.record-own"
#define FW_ACTION_ALL "org.flamewatch.record-all"

/* Makes FW_ERROR cross the bus as org.flamewatch.Error.*. Any thread. */
void fw_bus_register_errors(void);

/* These convert between a code and its name on the bus. An unknown name gives FW_ERROR_FAILED. */
const char *fw_bus_error_name(FwError code);
FwError fw_bus_error_code(const char *name);

/* The message of FW_ERROR_DISMISSED, for the prompts of both polkit and pkexec. */
const char *fw_dismissed_message(void);

/* The path of another of our programs: beside this one, or in the installation's libexec folder. */
char *fw_program_path(const char *name);

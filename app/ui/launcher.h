/* The ways in which a window comes by a plan to record: the record dialog, the demo, a page's offer
 * to record what it lacks, and Record Again. It remembers the latest of them.
 *
 * Where a function takes a @document, that is the window's session, or NULL if it has none. */
#pragma once

#include "ui/document/document.h"

/* What has asked for a recording. */
typedef enum { FW_FROM_DIALOG, FW_FROM_DEMO, FW_FROM_OFFER } FwOccasion;

typedef struct FwLauncher FwLauncher;

/* Starts the recording, and takes over @plan. */
typedef void (*FwLaunchFunc)(gpointer window, FwPlan *plan);

FwLauncher *fw_launcher_new(GtkWindow *window, FwLaunchFunc launch);
void fw_launcher_free(FwLauncher *self);

/* These open the record dialog. All but the first fill in the session's command. */
void fw_launcher_ask(FwLauncher *self);
void fw_launcher_ask_for_watchpoint(FwLauncher *self, FwDocument *document, const char *name);
void fw_launcher_ask_for_memory(FwLauncher *self, FwDocument *document);
void fw_launcher_ask_for_waits(FwLauncher *self, FwDocument *document);
void fw_launcher_ask_for_heap(FwLauncher *self, FwDocument *document);

/* Only a command that the user has just run here starts at once. For any other, it asks. */
void fw_launcher_simulate(FwLauncher *self, FwDocument *document);
void fw_launcher_run_demo(FwLauncher *self);

void fw_launcher_repeat(FwLauncher *self, FwDocument *document);
/* What that would record, or NULL if it has nothing to do with @document, which must be given. */
char *fw_launcher_describe_repetition(FwLauncher *self, FwDocument *document);

/* These are about the latest recording. The second gives NULL if it was not of a command. */
FwOccasion fw_launcher_get_occasion(FwLauncher *self);
FwPlan *fw_launcher_copy_command(FwLauncher *self);
void fw_launcher_report_failed_start(FwLauncher *self, const GError *error);

/* Watchpoints as the user writes them, and as debug registers. Any thread. */
#pragma once

#include "model/event.h"

/* `mem:ADDR[/N][:ACCESS]`. */
FwEventSpec *fw_watch_parse_address(const char *text, GError **error);

/* `[CAST]NAME[/LEN][:ACCESS]`. Unless NAME is an address, the result has no parts until it is given
 * to fw_watch_place(). */
FwEventSpec *fw_watch_parse_name(const char *text, GError **error);

/* Gives @spec the debug registers for the object of @size bytes at @address, or for the length that
 * the user gave. */
gboolean fw_watch_place(FwEventSpec *spec, guint64 address, guint64 size, GError **error);

/* The same for a range that is already set. With @has_mask, one register covers any aligned power
 * of two, and otherwise at most 8 bytes. */
gboolean fw_watch_split(FwEventSpec *spec, gboolean has_mask, GError **error);

void fw_watch_add_register(FwEventSpec *spec, guint64 address, guint64 length);

/* With those of its pointers. One that is not placed needs at least one. */
guint fw_watch_count_registers(const FwEventSpec *spec);

/* What the user has said of a watchpoint that is not placed yet. */
FwEventSpec *fw_watch_copy_unplaced(const FwEventSpec *spec);

/* Refuses @specs, an array of FwEventSpec, if together they need more debug registers than there
 * are. */
gboolean fw_watch_check_registers(const GPtrArray *specs, GError **error);

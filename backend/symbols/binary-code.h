/* The functions of a binary as a session keeps them. Addresses are the binary's own, and the binary
 * must have been read. Private to this folder. One thread at a time. */
#pragma once

#include "model/code-map.h"
#include "model/code.h"
#include "symbols/binary.h"

/* When its file was last written, in nanoseconds since 1970. */
gint64 fw_binary_modified_ns(const FwBinary *binary);

/* Whether its file is still the build that was read. It is mapped, so a write in place shows. */
gboolean fw_binary_is_unchanged(const FwBinary *binary);

/* Finds the function around @address, by its symbol or else by its unwind rules. @end may lie far
 * beyond the last function of a stripped binary. */
gboolean fw_binary_find_function(FwBinary *binary, guint64 address, guint64 *start, guint64 *end);

/* Gives @code, which has its address, its machine and its bytes up to @end. FALSE if they are too
 * many, or if the file lacks them, as a debug file does. */
gboolean fw_binary_copy_code(const FwBinary *binary, guint64 end, FwMachineCode *code);

FwCodeMap *fw_binary_map_code(FwBinary *binary, const FwMachineCode *code);

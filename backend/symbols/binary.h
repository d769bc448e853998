/* One program or library: names, source lines and unwind rules by offset in its file. The file is
 * untrusted, and what cannot be read from it is simply missing. One thread at a time. */
#pragma once

#include "symbols/elf/files.h"
#include "symbols/sites/sites.h"

typedef struct FwBinary FwBinary;

/* Reads the ELF file @fd, and keeps no descriptor. With -1 it makes a binary that was not found,
 * which has only its @path and @build_id. @opener finds its separate debug file. */
FwBinary *fw_binary_new(const char *path, int fd, const char *build_id, const FwOpener *opener);
void fw_binary_free(FwBinary *binary);

const FwDso *fw_binary_dso(const FwBinary *binary);

/* A translated format with one %s for its name, on debug information that could not be read; or
 * NULL. */
const char *fw_binary_find_shortcoming(const FwBinary *binary);

/* The site at @offset in the file. It is never NULL, and lives as long as @binary. */
FwSite *fw_binary_site(FwBinary *binary, guint64 offset);

/* The site if it was asked for before, or else NULL. This changes nothing, so several threads may
 * call it at once. */
FwSite *fw_binary_known_site(const FwBinary *binary, guint64 offset);

/* The site at one of the binary's own addresses. The binary must have been read. The same @key
 * gives the same site. */
FwSite *fw_binary_site_at(FwBinary *binary, guint64 key, guint64 address);

/* Gives @site, which is at @offset, its `code`. */
void fw_binary_decode(FwBinary *binary, guint64 offset, FwSite *site);

/* Gives @site, which is at @offset and on the last byte of a call, its `callee`. */
void fw_binary_find_callee(FwBinary *binary, guint64 offset, FwSite *site);

/* Finds the @bias that a process adds to the binary's addresses, given that it has mapped code from
 * @offset in the file to the range from @start to @end. */
gboolean fw_binary_bias(const FwBinary *binary, guint64 start, guint64 end, guint64 offset,
                        guint64 *bias);

/* Names the data at @address in a process with this @bias. FALSE if it is outside the binary. The
 * text and the type live as long as @binary. For a variable, it sets the @offset in that. */
gboolean fw_binary_data(FwBinary *binary, guint64 bias, guint64 address, FwData *data,
                        guint64 *offset);

/* The build id of the ELF file @fd, in hex. NULL if it has none. */
char *fw_read_build_id(int fd);

/* The size of its files, which is roughly the memory that it takes while it is awake. */
gsize fw_binary_file_bytes(const FwBinary *binary);

/* A binary that rests gives back most of its memory, and wakes by itself when it is needed. The
 * second spares one that was needed since the last such call. */
void fw_binary_rest(FwBinary *binary);
void fw_binary_rest_if_idle(FwBinary *binary);
gboolean fw_binary_is_resting(const FwBinary *binary);

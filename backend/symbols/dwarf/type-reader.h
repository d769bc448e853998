/* Turns DWARF's types into the model's. Private to the symbols folder. One thread at a time. */
#pragma once

#include "model/type.h"

#include <elfutils/libdw.h>

typedef struct FwTypeReader FwTypeReader;

FwTypeReader *fw_type_reader_new(void);
void fw_type_reader_free(FwTypeReader *reader);

/* The type that the entry @type describes. It is never NULL, and lives as long as @reader. The same
 * entry gives the same pointer. */
FwType *fw_type_reader_read(FwTypeReader *reader, Dwarf_Die *type);

/* An array of unknown length. The size of @element must not be 0. */
FwType *fw_type_reader_repeat(FwTypeReader *reader, FwType *element);

/* Lets one thread of the helper write its messages in a caller's language. Any thread. */
#pragma once

#include "base/base.h"

#include <locale.h>

/* The C library keeps every locale name that it is asked for, and any caller can make names up. So
 * only the first few distinct names are passed on to it. */
#define FW_MAX_LANGUAGES 16

typedef locale_t FwLanguage;

/* Translates the calling thread's messages for the locale @name until fw_language_end(). Returns
 * NULL, and changes nothing, if @name is NULL, unknown or over the limit. */
FwLanguage fw_language_begin(const char *name);
void fw_language_end(FwLanguage language);
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(FwLanguage, fw_language_end, NULL)

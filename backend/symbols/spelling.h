/* Whether what a user has typed names a symbol. That may be anything which nm or nm -C prints for
 * it, and may leave out outer scopes, parameters and template arguments. Any thread. */
#pragma once

#include "base/base.h"

/* A better match hides the worse ones. */
typedef enum {
  FW_MATCH_NONE,
  FW_MATCH_PARTIAL, /* it leaves out a scope, or the function of a static variable */
  FW_MATCH_WHOLE,
} FwNameMatch;

/* @text without the spaces that part no two words. */
char *fw_spelling_squeeze(const char *text);

/* @typed is squeezed. @symbol has no version, and @readable is its fw_readable_name(). */
FwNameMatch fw_spelling_match(const char *typed, const char *symbol, const char *readable,
                              gboolean is_function);

/* What nm -C prints. */
char *fw_spelling_in_full(const char *symbol);

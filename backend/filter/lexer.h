/* Cuts a filter's text into tokens. Private to the parser. */
#pragma once

#include "filter/filter.h"

typedef enum {
  FW_TOKEN_END,
  FW_TOKEN_WORD, /* a term, a named value, a number or `in` */
  FW_TOKEN_TEXT,
  FW_TOKEN_OP,
  FW_TOKEN_COMMA,
  FW_TOKEN_OR,
  FW_TOKEN_AND,
  FW_TOKEN_NOT,
  FW_TOKEN_OPEN,
  FW_TOKEN_CLOSE,
  FW_TOKEN_RANGE,
  FW_TOKEN_UNCLOSED_TEXT,
  FW_TOKEN_OTHER,
} FwTokenKind;

typedef struct {
  const char *source; /* valid UTF-8 */

  /* The current token. */
  FwTokenKind kind;
  FwSpan span;
  FwOp op;       /* for FW_TOKEN_OP */
  GString *text; /* as it was written; for FW_TOKEN_TEXT, without its quotes and escapes */
} FwLexer;

/* Moves to the next token. With @bare_path, a word may hold any character but spaces and ",()|&",
 * so that a control group's path needs no quotes. */
void fw_lexer_next(FwLexer *lexer, gboolean bare_path);

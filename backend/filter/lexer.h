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
  FwTokenKind kind;
  FwSpan span;
  FwOp op;
  GString *text; /* the token as written; of a text, its contents */
} FwLexer;

/* Moves to the next token. With @bare_path, a word runs on to the next space or connective. */
void fw_lexer_next(FwLexer *lexer, gboolean bare_path);

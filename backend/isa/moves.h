/* How one instruction moves whole words around, which is all that a trail needs to know of an
 * architecture. Registers have DWARF's numbers. Private to this folder. Any thread. */
#pragma once

#include "isa/flow.h"

typedef enum {
  FW_WORD_UNKNOWN,
  FW_WORD_REGISTER, /* the register @base */
  FW_WORD_MEMORY,   /* at the register @base plus @number; with FW_NO_REGISTER, at @number */
  FW_WORD_ADDRESS,  /* @number itself */
} FwWordKind;

typedef struct {
  FwWordKind kind;
  guint8 base;
  gint64 number;
  gint64 addend;       /* what is added to a source */
  gboolean is_indexed; /* a second register is added to the address of the memory */
} FwWord;

/* About the word that was last tested. */
typedef enum { FW_WHEN_ALWAYS, FW_WHEN_ZERO, FW_WHEN_NOT_ZERO, FW_WHEN_OTHER } FwWhen;

typedef struct {
  FwWord target, source;
} FwMove;

typedef struct {
  FwControl control; /* its length is 0 if the program cannot get past these bytes */
  guint32 written;   /* a bit for each register that it may change */
  FwMove moves[3];   /* they happen at once */
  guint n_moves;

  FwWord tested;       /* what it compares with zero, for itself and for later instructions */
  gboolean sets_flags; /* so what was tested before is forgotten */
  FwWhen when;         /* it branches, or it moves; it then has at most one move */
} FwMoves;

struct FwMoveReader {
  FwMoves (*read)(const guint8 *code, gsize length, guint64 address);
  guint8 result, first_argument;
  guint32 preserved; /* the registers that a call leaves alone */
};

static inline void
fw_moves_add(FwMoves *moves, FwWord target, FwWord source)
{
  g_assert(moves->n_moves < G_N_ELEMENTS(moves->moves));
  moves->moves[moves->n_moves++] = (FwMove){.target = target, .source = source};
}

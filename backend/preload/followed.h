/* The addresses of the blocks that the recorder knows, so that only their release is reported.
 *
 * It is a bitmap with one bit for each 8 bytes of the address space, in one piece for each GiB. A
 * piece is mapped when it is first needed, and only its written pages take memory, which is at most
 * 1/64 of the heap's. A test is two loads and takes no lock. Any thread, and signal handlers. */
#pragma once

#include "preload/system.h"

#define FW_FOLLOWED_GRAIN_BITS 3
#define FW_FOLLOWED_PIECE_BITS 30
/* Higher bits of an address are tags, or are used only by a program that asks for them. */
#define FW_FOLLOWED_N_PIECES (1UL << (48 - FW_FOLLOWED_PIECE_BITS))
#define FW_FOLLOWED_PIECE_WORDS (1UL << (FW_FOLLOWED_PIECE_BITS - FW_FOLLOWED_GRAIN_BITS - 6))

extern FW_INTERNAL uint64_t *fw_followed_pieces[FW_FOLLOWED_N_PIECES];

static inline uint64_t **
fw_followed_piece(FwWord address)
{
  return &fw_followed_pieces[(address >> FW_FOLLOWED_PIECE_BITS) % FW_FOLLOWED_N_PIECES];
}

static inline uint64_t *
fw_followed_word(uint64_t *piece, FwWord address)
{
  return &piece[(address >> FW_FOLLOWED_GRAIN_BITS) / 64 % FW_FOLLOWED_PIECE_WORDS];
}

static inline uint64_t
fw_followed_bit(FwWord address)
{
  return 1ULL << (address >> FW_FOLLOWED_GRAIN_BITS) % 64;
}

static inline bool
fw_followed_has(FwWord address)
{
  uint64_t *piece = __atomic_load_n(fw_followed_piece(address), __ATOMIC_RELAXED);

  return piece && (__atomic_load_n(fw_followed_word(piece, address), __ATOMIC_RELAXED) &
                   fw_followed_bit(address));
}

/* Fails if there is no memory for it. */
bool fw_followed_add(FwWord address);
/* Returns whether it was there. */
bool fw_followed_remove(FwWord address);

#include "preload/followed.h"

#define PIECE_BYTES (FW_FOLLOWED_PIECE_WORDS * sizeof(uint64_t))

uint64_t *fw_followed_pieces[FW_FOLLOWED_N_PIECES];

static uint64_t *
make_piece(uint64_t **place)
{
  uint64_t *piece = fw_map(PIECE_BYTES, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
  uint64_t *earlier = NULL;

  if (!piece)
    return NULL;
  if (__atomic_compare_exchange_n(place, &earlier, piece, false, __ATOMIC_ACQ_REL,
                                  __ATOMIC_ACQUIRE))
    return piece;
  fw_syscall(SYS_munmap, (FwWord)piece, PIECE_BYTES, 0, 0, 0);
  return earlier;
}

bool
fw_followed_add(FwWord address)
{
  uint64_t *piece = __atomic_load_n(fw_followed_piece(address), __ATOMIC_ACQUIRE);

  if (!piece)
    piece = make_piece(fw_followed_piece(address));
  if (!piece)
    return false;
  __atomic_fetch_or(fw_followed_word(piece, address), fw_followed_bit(address), __ATOMIC_RELAXED);
  return true;
}

bool
fw_followed_remove(FwWord address)
{
  if (!fw_followed_has(address))
    return false;
  __atomic_fetch_and(fw_followed_word(*fw_followed_piece(address), address),
                     ~fw_followed_bit(address), __ATOMIC_RELAXED);
  return true;
}

/* The types of heap blocks, through wrappers, in code for each architecture. Nothing is run: LLVM's
 * disassembler says where the calls are. */
#include "tests/support/support.h"

#include "symbols/binary-blocks.h"

#include <fcntl.h>

#define WORKLOAD SOURCE_ROOT "/tests/workloads/wrappers.c"
#define ENTRIES_BYTES (4099 * 24ULL)
#define ARENA_BYTES 65536

static int
open_nothing(const char *path, gpointer data)
{
  return -1;
}

/* The first call that @function makes of @callee, or through a pointer if that is empty. */
static const FwSite *
find_call(FwBinary *binary, const char *function, const char *callee)
{
  g_autofree char *pattern =
      *callee ? g_strdup_printf("(callq?|bl)\\t.*<%s[@>]", callee) : g_strdup("callq?\\t\\*|blr");
  const char *next =
      shell("sed -n '/<%s>:/,/^$/p' listing | grep -P -m1 -A1 '%s' | tail -1", function, pattern);
  guint64 address = g_ascii_strtoull(next, NULL, 16) - 1;

  g_assert_cmpuint(address, <, G_MAXUINT32);
  return fw_binary_site_at(binary, address, address);
}

/* @stack is the allocator, and then its callers. */
static const char *
guess(FwBinary *binary, guint64 size, const char *stack)
{
  g_auto(GStrv) functions = g_strsplit(stack, " ", 0);
  FwBlockGuess block = {.size = size};
  g_autofree char *text = NULL;

  for (guint i = 1; functions[i]; i++) {
    gboolean is_indirect = strcmp(functions[i], "palloc") == 0;
    const FwSite *site = find_call(binary, functions[i], is_indirect ? "" : functions[i - 1]);

    if (!fw_binary_guess_type(binary, site, &block))
      break;
  }
  if (!block.type)
    return "unknown";
  text = g_strdup_printf("%u + %s from %s", block.header_bytes, block.type->name, block.receiver);
  return g_intern_string(text);
}

static void
test_wrappers(gconstpointer compiler)
{
  const FwOpener opener = {.open = open_nothing};
  fw_autofd int fd = -1;
  FwBinary *binary;

  shell("%s -g -o program " WORKLOAD " && llvm-objdump -d --no-show-raw-insn program >listing",
        (const char *)compiler);
  fd = open("program", O_RDONLY | O_CLOEXEC);
  binary = fw_binary_new("program", fd, NULL, &opener);

  g_assert_cmpstr(guess(binary, ENTRIES_BYTES, "malloc ztrymalloc_usable zmalloc to_counted"), ==,
                  "0 + struct entry[] from counted");
  g_assert_cmpstr(guess(binary, ENTRIES_BYTES + 8, "malloc prefixed_malloc to_prefixed"), ==,
                  "8 + struct entry[] from table->entries");
  g_assert_cmpstr(
      guess(binary, ENTRIES_BYTES, "malloc ztrymalloc_usable zmalloc xcalloc to_cleared"), ==,
      "0 + struct entry[] from all_entries");
  g_assert_cmpstr(guess(binary, ENTRIES_BYTES + 32, "malloc allocate_in_set palloc to_large_chunk"),
                  ==, "32 + struct entry[] from large");

  g_assert_cmpstr(guess(binary, ENTRIES_BYTES + 16, "malloc prefixed_malloc to_prefixed"), ==,
                  "unknown");
  g_assert_cmpstr(guess(binary, ARENA_BYTES, "malloc allocate_in_set palloc to_small_chunk"), ==,
                  "unknown");
  g_assert_cmpstr(guess(binary, ARENA_BYTES, "malloc new_arena"), ==, "unknown");
  fw_binary_free(binary);
}

#define FOR_ARM "clang --target=aarch64-linux-gnu -fuse-ld=lld"

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_data_func("/block-types/host/gcc-O0", "gcc -O0", test_wrappers);
  /* The trail ends where a block is kept in a register that only this callee preserves. */
  g_test_add_data_func("/block-types/host/gcc-O2", "gcc -O2 -fno-ipa-ra", test_wrappers);
  g_test_add_data_func("/block-types/host/clang-O2", "clang -O2", test_wrappers);
  g_test_add_data_func("/block-types/aarch64/clang-O0", FOR_ARM " -O0", test_wrappers);
  g_test_add_data_func("/block-types/aarch64/clang-O2", FOR_ARM " -O2", test_wrappers);
  return support_run(NULL);
}

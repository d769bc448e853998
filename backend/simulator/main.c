/* The simulator's entry points and options. Only backend/simulation starts it, and has checked the
 * sizes. */
#include "simulator/accesses.h"
#include "simulator/allocator.h"
#include "simulator/channel.h"
#include "simulator/hierarchy.h"
#include "simulator/instrument.h"
#include "simulator/mappings.h"
#include "simulator/restart.h"
#include "simulator/tasks.h"

#include <pub_tool_options.h>

static UInt channel_fd, stack_bytes, least_block_bytes, mean_heap_bytes;
static FwGeometry l1, l2, l3;

static const struct {
  const HChar *name;
  UInt *value;
  const HChar *help;
} options[] = {
    {FW_CHANNEL_OPTION, &channel_fd, "the socket to the recording process"},
    {"--l1-sets", &l1.n_sets, "any number"},
    {"--l1-ways", &l1.n_ways, "lines in a set"},
    {"--l2-sets", &l2.n_sets, "any number"},
    {"--l2-ways", &l2.n_ways, "lines in a set"},
    {"--l3-sets", &l3.n_sets, "any number"},
    {"--l3-ways", &l3.n_ways, "lines in a set"},
    {"--stack-bytes", &stack_bytes, "the most of its stack that a sample has"},
    {"--block-bytes", &least_block_bytes, "name heap blocks of at least this size; 0 for none"},
    {"--heap-bytes", &mean_heap_bytes, "the mean bytes between samples of the heap; 0 for none"},
};

static Bool
read_option(const HChar *argument)
{
  for (UInt i = 0; i < FW_N_ELEMENTS(options); i++) {
    SizeT length = VG_(strlen)(options[i].name);

    if (VG_(strncmp)(argument, options[i].name, length) == 0 && argument[length] == '=') {
      *options[i].value = VG_(strtoull10)(argument + length + 1, NULL);
      return True;
    }
  }
  /* This one has been read before the program was loaded. */
  return VG_(strncmp)(argument, FW_PROGRAM_OPTION "=", sizeof FW_PROGRAM_OPTION) == 0;
}

static void
print_usage(void)
{
  for (UInt i = 0; i < FW_N_ELEMENTS(options); i++)
    VG_(printf)("    %s=N  %s\n", options[i].name, options[i].help);
  VG_(printf)("    %s=PATH  what to run in place of the command's first word\n", FW_PROGRAM_OPTION);
}

static void
print_no_debug_options(void)
{
}

static Bool
is_given(FwGeometry geometry)
{
  return geometry.n_sets > 0 && geometry.n_ways > 0;
}

static void
start(void)
{
  if (!channel_fd || !is_given(l1) || !is_given(l2) || !is_given(l3)) {
    VG_(fmsg)("This tool is started by \"flamewatch-cli record --mem=simulated\".\n");
    VG_(exit)(1);
  }
  fw_channel_open((Int)channel_fd);
  fw_hierarchy_init(l1, l2, l3);
  fw_accesses_init(l1.n_ways, FW_MIN(stack_bytes, FW_SIMULATED_MAX_STACK_BYTES));
  if (least_block_bytes > 0 || mean_heap_bytes > 0)
    fw_allocator_init(
        (FwBlockOptions){.named_bytes = least_block_bytes, .mean_bytes = mean_heap_bytes});
  fw_tasks_start_program();
}

static IRSB *
instrument(VgCallbackClosure *closure, IRSB *block, const VexGuestLayout *layout,
           const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
           IRType host_word)
{
  return fw_instrument(block, layout);
}

static void
finish(Int exit_status)
{
  fw_accesses_send_totals();
  fw_channel_flush();
}

static void
register_tool(void)
{
  VG_(details_name)("Flamewatch");
  VG_(details_version)(NULL);
  VG_(details_description)("a cache simulator that samples");
  VG_(details_copyright_author)("Free software under the GNU GPL, version 2 or later.");
  VG_(details_bug_reports_to)("the Flamewatch project");
  VG_(details_avg_translation_sizeB)(500);
  VG_(basic_tool_funcs)(start, instrument, finish);
  VG_(needs_command_line_options)(read_option, print_usage, print_no_debug_options);
  fw_mappings_follow();
  fw_tasks_follow();
}

VG_DETERMINE_INTERFACE_VERSION(register_tool)

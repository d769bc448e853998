/* Compiles a filter for the shared evaluator: whole for the recorder, and as far as the kernel can
 * know the answers for BPF. A program borrows its filter. Any thread. */
#pragma once

#include "filter/compare.h"

/* What the kernel can see of one event's samples. */
typedef struct {
  FwFields fields;
  const char *event;
  GHashTable *cgroups; /* as from fw_cgroups_scan(); needed for FW_FIELD_CGROUP */
} FwKernelView;

/* The terms that BPF can decide on the kernel with this `uname -r`. */
FwFields fw_kernel_fields(const char *release);

/* The view of the running kernel. With @with_cgroups it lists the groups, which the caller frees.
 */
FwKernelView fw_kernel_view_here(const FwEventSpec *event, gboolean with_cgroups);

typedef struct FwProgram FwProgram;

/* With a NULL @view, the whole filter. */
FwProgram *fw_program_new(const FwFilter *filter, FwBasis basis, const FwKernelView *view);
void fw_program_free(FwProgram *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FwProgram, fw_program_free)

/* FALSE if @sample certainly fails the filter. Until @has_stack, terms of the stack and
 * `data_object` are unknown. */
gboolean fw_program_may_keep(const FwProgram *program, const FwSample *sample, gboolean has_stack);

/* The rest is for a program that was compiled for a view. */

/* The slots that it reads. */
FwFields fw_program_slots(const FwProgram *program);
void fw_program_export(const FwProgram *program, struct fw_kernel_program *out);

typedef enum { FW_PLACE_KERNEL, FW_PLACE_BOTH, FW_PLACE_RECORDER } FwFilterPlace;

/* Where a part of the program's filter is decided. */
FwFilterPlace fw_program_place(const FwProgram *program, const FwFilter *part);

/* The text of the clauses that are decided in @place, or NULL if there are none. */
char *fw_program_clauses_in(const FwProgram *program, FwFilterPlace place);

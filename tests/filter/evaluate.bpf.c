// SPDX-License-Identifier: GPL-2.0-or-later
/* Runs the real evaluator in the kernel over samples that a test wrote. */
#include "bpf/kernel.bpf.h"

#include "bpf/run.bpf.h"

char LICENSE[] SEC("license") = "GPL";

FwValues given;

SEC("raw_tp")
int
evaluate(void)
{
  FwValues values = given;

  return fw_may_keep(&values);
}

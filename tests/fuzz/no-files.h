/* A source of files that has none, so that no input makes a fuzzer open one. */
#pragma once

#include "records/decoder.h"

static inline int
open_no_mapping(FwFileSource *files, guint32 pid, const FwMapping *mapping)
{
  return -1;
}

static inline int
open_no_path(FwFileSource *files, guint32 pid, const char *path)
{
  return -1;
}

static inline int
open_no_jit_map(FwFileSource *files, guint32 pid)
{
  return -1;
}

static inline FwFileSource
no_files(void)
{
  return (FwFileSource){
      .open = open_no_mapping,
      .open_path = open_no_path,
      .open_jit_map = open_no_jit_map,
  };
}

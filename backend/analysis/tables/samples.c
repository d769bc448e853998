#include "analysis/tables/samples.h"

static const FwColumn columns[] = {
    {"time_ns", N_("Time"), FW_CELL_TIME, FW_BIT(TIME)},
    {"event", NULL, FW_CELL_TEXT},
    {"pid", N_("PID"), FW_CELL_ID},
    {"tid", N_("TID"), FW_CELL_ID},
    {"comm", N_("Thread"), FW_CELL_TEXT},
    {"cpu", N_("CPU"), FW_CELL_ID, FW_BIT(CPU)},
    {"period", NULL, FW_CELL_COUNT},
    {"cost", N_("Cost"), FW_CELL_COST},
    {"unit", NULL, FW_CELL_TEXT},
    {"ip", N_("Instruction"), FW_CELL_ADDRESS},
    {"symbol", N_("Function"), FW_CELL_FUNCTION},
    {"dso", N_("Binary"), FW_CELL_TEXT},
    {"stack_id", NULL, FW_CELL_ID},
    {"addr", N_("Address"), FW_CELL_ADDRESS, FW_BIT(ADDR)},
    {"addr_source", N_("From"), FW_CELL_TEXT, FW_BIT(ADDR)},
    {"data_src", NULL, FW_CELL_ADDRESS},
    {"mem_op", N_("Access"), FW_CELL_TEXT, FW_BIT(DATA_SRC)},
    {"mem_lvl", N_("Level"), FW_CELL_TEXT, FW_BIT(DATA_SRC)},
    {"weight", N_("Latency"), FW_CELL_COUNT, FW_BIT(WEIGHT)},
    {"data_object", N_("Data"), FW_CELL_TEXT, FW_BIT(DATA_OBJECT)},
    {"data_pgsz", N_("Page Size"), FW_CELL_COUNT, FW_BIT(DATA_PGSZ)},
    {NULL},
};

static void
get_row(const FwTable *table, guint row, FwCell *cells)
{
  const FwProfile *profile = table->selection->profile;
  const FwEvent *event = table->selection->event;
  guint32 sample = table->selection->samples[row], stack = profile->stack[sample];
  const FwTask *task = &profile->tasks[profile->task[sample]];
  const FwSymbol *symbol = stack ? fw_profile_leaf(profile, stack) : NULL;
  FwCell address = fw_sample_cell(profile, sample, FW_FIELD_ADDR),
         source = fw_sample_cell(profile, sample, FW_FIELD_DATA_SRC);
  const FwCell values[] = {
      fw_sample_cell(profile, sample, FW_FIELD_TIME),
      fw_text_cell(event->name),
      fw_optional_cell(task->pid >= 0, task->pid),
      fw_optional_cell(task->tid >= 0, task->tid),
      fw_text_cell(task->comm),
      fw_sample_cell(profile, sample, FW_FIELD_CPU),
      fw_sample_cell(profile, sample, FW_FIELD_PERIOD),
      fw_sample_cell(profile, sample, FW_FIELD_PERIOD),
      fw_text_cell(event->unit),
      fw_sample_cell(profile, sample, FW_FIELD_IP),
      fw_text_cell(symbol ? symbol->name : NULL),
      fw_text_cell(symbol && symbol->dso ? symbol->dso->name : NULL),
      fw_optional_cell(stack != 0, stack),
      address,
      fw_text_cell(address.is_set ? event->addr_source : NULL),
      source,
      fw_text_cell(source.is_set ? fw_data_src_word(source.number, FW_FIELD_MEM_OP) : NULL),
      fw_text_cell(source.is_set ? fw_data_src_word(source.number, FW_FIELD_MEM_LVL) : NULL),
      fw_sample_cell(profile, sample, FW_FIELD_WEIGHT),
      fw_data_cell(profile, sample),
      fw_sample_cell(profile, sample, FW_FIELD_DATA_PGSZ),
  };

  G_STATIC_ASSERT(G_N_ELEMENTS(values) + 1 == G_N_ELEMENTS(columns));
  memcpy(cells, values, sizeof values);
}

FwTable *
fw_samples_table(FwSelection *selection)
{
  static const FwTableKind kind = {columns, get_row};

  return fw_table_new(&kind, selection, NULL);
}

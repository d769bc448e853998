/* Layouts, against gdb and against a workload whose accesses are known. */
#include "tests/support/support.h"

#include <math.h>

#define WORKLOAD SOURCE_ROOT "/tests/workloads/layouts.c"
#define CLASSES SOURCE_ROOT "/tests/workloads/languages/layouts.cpp"
/* L1 is small, so that the structs miss it. In unoptimised code, the stack gets its samples. */
#define SIMULATE "flamewatch-cli record --mem=simulated --caches 8K,256K,4M --allocations=16 "
#define LAYOUT "flamewatch-cli report %s --view layout --object '%s'"

/* The accesses of one pass of the workload over one field. */
#define PASS (50 * 4096)

typedef struct {
  const char *name; /* of the program; its session is NAME.fw */
  const char *compiler;
} Build;

static const Build builds[] = {
    {.name = "gcc-5", .compiler = "gcc -O2 -gdwarf-5"},
    {.name = "gcc-4", .compiler = "gcc -O0 -gdwarf-4"},
    {.name = "clang-5", .compiler = "clang -O0 -gdwarf-5"},
    {.name = "clang-4", .compiler = "clang -O2 -gdwarf-4"},
};

/* Records a build once, and returns the name of its session. */
static const char *
session_of(const Build *build)
{
  g_autofree char *session = g_strconcat(build->name, ".fw", NULL);

  if (!g_file_test(session, G_FILE_TEST_EXISTS))
    shell("%s -pthread -o %s " WORKLOAD " && " SIMULATE "-o %s -- ./%s", build->compiler,
          build->name, session, build->name);
  return g_intern_string(session);
}

/* What the jq program @program makes of a layout's rows. */
static const char *
query(const char *session, const char *object, const char *program)
{
  return shell(LAYOUT " --format json >rows.json && jq -r '%s' rows.json", session, object,
               program);
}

static const char *
cell(const char *session, const char *object, const char *field, const char *key)
{
  g_autofree char *program = g_strdup_printf(".[] | select(.field == \"%s\") | .%s", field, key);

  return query(session, object, program);
}

static const char *
hot_fields(const char *session, const char *object)
{
  return query(session, object, "[.[] | select(.verdict == \"hot\") | .field] | join(\" \")");
}

/* An estimate from N samples has a relative error of about 1 / sqrt(N). Five times that is allowed.
 */
static void
assert_estimate(const char *session, const char *object, const char *field, const char *key,
                double truth)
{
  double n_samples = g_ascii_strtod(cell(session, object, field, "samples"), NULL);
  double estimate = g_ascii_strtod(cell(session, object, field, key), NULL);

  g_assert_cmpfloat(n_samples, >, 50);
  g_assert_cmpfloat_with_epsilon(estimate / truth, 1, 5 / sqrt(n_samples));
}

/* gdb prints "offset | size" before a member, or "offset: bit | size" before a bit field. It gives
 * the members of a union no offset, and does not enter arrays. */
static const char *
gdb_layout(const char *program, const char *variable)
{
  return shell("gdb -batch -nx -ex 'ptype /o %s[0]' %s | sed -En '"
               "s,^/\\* *([0-9]+): *([0-9]) *\\|.*,\\1:\\2,p;"
               "s,^/\\* *([0-9]+) *\\| *([0-9]+) \\*/.*,\\1+\\2,p;"
               "s,^/\\* XXX *([0-9]+)-byte (hole|padding).*,\\2 \\1,p' | xargs",
               variable, program);
}

static const char *
our_layout(const char *session, const char *variable)
{
  return query(session, variable,
               "[.[1:][] | select(.field | contains(\".\") | not)"
               " | if .bits then \"\\(.offset):\\(.first_bit)\""
               " elif .kind == \"field\" then \"\\(.offset)+\\(.size)\""
               " else \"\\(.kind) \\(.size)\" end] | join(\" \")");
}

static void
test_offsets(gconstpointer data)
{
  const Build *build = data;
  const char *session = session_of(build);

  assert_matches(gdb_layout(build->name, "mixtures"), "0+1 hole 3 4+32 * 41:5 * padding 6");
  g_assert_cmpstr(our_layout(session, "mixtures"), ==, gdb_layout(build->name, "mixtures"));
  g_assert_cmpstr(our_layout(session, "orders"), ==, gdb_layout(build->name, "orders"));
  g_assert_cmpstr(cell(session, "mixtures", "corners.y", "offset"), ==, "8");
  g_assert_cmpstr(cell(session, "mixtures", "corners", "type"), ==, "struct point[2][2]");
  g_assert_cmpstr(cell(session, "mixtures", "last", "type"), ==, "uint16_t");
  g_assert_cmpstr(hot_fields(session, "orders"), ==, "key hits");
  g_assert_cmpstr(hot_fields(session, "mixtures"), ==,
                  "corners corners.y either either.whole either.halves");
}

/* Where the type of @object comes from, the type, and its hot fields. */
static const char *
describe(const char *session, const char *object)
{
  return query(
      session, object,
      "[.[0].type_source, .[0].type // empty, (.[] | select(.verdict == \"hot\") | .field)]"
      " | join(\" \")");
}

static void
test_heap(gconstpointer data)
{
  const char *session = session_of(data);

  g_assert_cmpstr(describe(session, "to_local"), ==, "inferred Order[] key hits");
  g_assert_cmpstr(describe(session, "to_assigned"), ==, "inferred struct point[] y");
  g_assert_cmpstr(describe(session, "to_global"), ==, "inferred struct mixed[] tag");
  g_assert_cmpstr(describe(session, "to_member"), ==, "inferred struct pair[] other");
  g_assert_cmpstr(describe(session, "to_flexible"), ==, "inferred struct packet points points.x");
  g_assert_cmpstr(cell(session, "to_local", "key", "stores"), ==, "0");
  g_assert_cmpstr(cell(session, "to_local", "hits", "loads"), ==, "0");
  assert_matches(shell(LAYOUT, session, "to_member"), "*is a guess, from “holder->pairs”*");

  /* Each of these has a typed pointer nearby, which would give a wrong layout. */
  assert_matches(describe(session, "to_bytes"), "unknown *");
  assert_matches(describe(session, "past_header"), "unknown *");
  assert_matches(describe(session, "beside_result"), "unknown *");
  assert_matches(shell(LAYOUT, session, "with_tail"), "*type of these heap blocks is not known*");
}

static void
test_classes(gconstpointer compiler)
{
  const char *session = "classes.fw";
  const char *derived;

  shell("rm -f %s && %s -g -o classes " CLASSES " && " SIMULATE "-o %s -- ./classes", session,
        (const char *)compiler, session);
  g_assert_cmpstr(describe(session, "to_array"), ==, "inferred Body[] speed");
  /* A sample in a constructor can make other fields hot too. */
  assert_matches(describe(session, "to_single"), "inferred Item *price");
  assert_matches(describe(session, "to_vector"), "inferred Body[] *speed");
  assert_matches(describe(session, "items"), "declared Item[1024] *price");
  /* Only an inlined constructor tells the class. It must never pass for an array of its base. */
  derived = describe(session, "to_base");
  if (!g_str_has_prefix(derived, "unknown "))
    assert_matches(derived, "inferred Circle *radius");
}

/* The program is recorded without its debug information, and gets that back afterwards. */
static void
test_types_later(gconstpointer strip)
{
  shell("rm -f bare.fw named.fw && %s -o bare $(command -v layouts) && " SIMULATE
        "-o bare.fw -- ./bare",
        (const char *)strip);
  expect_failure("*“orders”*", LAYOUT, "bare.fw", "orders");
  shell("cp $(command -v layouts) bare && flamewatch-cli names bare.fw -o named.fw");
  assert_matches(describe("named.fw", "orders"), "declared *Order[4096] key hits");
  assert_estimate("named.fw", "orders", "hits", "stores", PASS);
}

static void
test_accesses(void)
{
  const char *session = session_of(&builds[0]);

  assert_estimate(session, "orders", "key", "loads", 2 * PASS);
  assert_estimate(session, "orders", "hits", "stores", PASS);
  g_assert_cmpstr(cell(session, "orders", "key", "stores"), ==, "0");
  g_assert_cmpstr(cell(session, "orders", "key", "threads"), ==, "2");
  g_assert_cmpstr(cell(session, "orders", "hits", "threads"), ==, "1");
  g_assert_cmpstr(cell(session, "orders", "price", "verdict"), ==, "cold");
  g_assert_cmpstr(cell(session, "orders", "note", "verdict"), ==, "no samples");
  /* The array is twice as large as L2, and fits in L3. */
  assert_matches(cell(session, "orders", "key", "level_mix"), "*L3 prefetched 9?.?%*");
  g_assert_cmpint(shell_number("echo %s", cell(session, "orders", "hits", "cost")), ==,
                  sql_number(session, "SELECT sum(period) FROM samples "
                                      "WHERE data_object GLOB 'orders[[]*].hits'"));

  /* Each store spans both of these. */
  assert_estimate(session, "pairs", "left", "stores", PASS);
  g_assert_cmpstr(cell(session, "pairs", "right", "cost"), ==,
                  cell(session, "pairs", "pairs", "cost"));
  g_assert_cmpstr(cell(session, "pairs", "other", "cost"), ==, "0");
}

static void
test_cache_lines(void)
{
  const char *session = session_of(&builds[0]);

  g_assert_cmpstr(query(session, "orders", "[.[].lines] | join(\" \")"), ==,
                  "0–1 0 0 0–1 1 1 1 1 1");
  assert_matches(shell(LAYOUT, session, "orders"),
                 "*take 16 of 128 bytes. They lie on 2 cache lines, and would fit on 1.*");
  g_assert_null(strstr(shell(LAYOUT, session, "orders"), "shift"));
  assert_matches(shell(LAYOUT, session, "mixtures"), "*72 bytes*lines shift between elements*");
  assert_matches(shell(LAYOUT, session, "pairs"), "*4 elements share each cache line*");
}

/* The filter of each row must select just the samples that the row has. */
static void
check_filters(const char *session, const char *object)
{
  g_auto(GStrv) rows = g_strsplit(
      query(session, object, ".[] | select(.filter) | \"\\(.samples) \\(.filter)\""), "\n", 0);

  g_assert_cmpuint(g_strv_length(rows), >, 2);
  for (char **row = rows; *row; row++) {
    char *filter;
    gint64 n_samples = g_ascii_strtoll(*row, &filter, 10);

    g_assert_cmpint(
        shell_number("flamewatch-cli report %s --view samples --format csv --filter '%s' "
                     "| tail -n +2 | wc -l",
                     session, filter),
        ==, n_samples);
  }
}

static void
test_filters(void)
{
  const char *session = session_of(&builds[0]);

  check_filters(session, "mixtures");
  check_filters(session, "pairs");
  check_filters(session, "ring.slots");
  shell(SIMULATE "-o filtered --filter 'data_field == \"hits\", data_offset < 256K' -- layouts");
  g_assert_cmpstr(hot_fields("filtered", "orders"), ==, "hits");
  g_assert_cmpstr(hot_fields("filtered", "book"), ==, "hits");
  g_assert_cmpint(sql_number("filtered", "SELECT max(addr) - min(addr) FROM samples "
                                         "WHERE data_object GLOB 'orders*'"),
                  <, 256 * 1024);
}

static void
test_names(void)
{
  const char *session = session_of(&builds[0]);

  g_assert_cmpstr(query(session, " ORDERS ", ".[0].field"), ==, "orders");
  g_assert_cmpstr(query(session, "orders[17].hits", ".[0].field"), ==, "orders");
  g_assert_cmpstr(query(session, "orders+128", ".[0].field"), ==, "orders");
  g_assert_cmpstr(query(session, "struct ring", ".[0].field"), ==, "ring");
  g_assert_cmpstr(query(session, "Ring . Slots[42].y", "[.[] | .field, .offset] | join(\" \")"), ==,
                  "ring.slots 0 x 0 y 4");
  expect_failure("*No object was named*hottest*“orders” (*",
                 "flamewatch-cli report %s --view layout", session);
  expect_failure("*No sampled object is called “oders”*“orders” (*", LAYOUT, session, "oders");
  expect_failure("*no field “cost”. Its fields are: key, kind, *", LAYOUT, session, "orders.cost");
  expect_failure("*“to_” fits several objects*to_local*", LAYOUT, session, "to_");
  expect_failure("*Only variables and heap blocks*", LAYOUT, session, "[stack]");
  expect_failure("*--object is for --view layout*", "flamewatch-cli report %s --object orders",
                 session);
}

static void
test_pictures(void)
{
  const char *session = session_of(&builds[0]);

  assert_matches(
      shell("flamewatch-cli export %s --view layout --object orders --format svg -o -", session),
      "*<title>hits · long int\n8 bytes at offset 80\n*Simulated: *");
  shell("flamewatch-cli export %s --view layout --object ring --width 400 -o ring.png", session);
  g_assert_cmpstr(shell("head -c 4 ring.png | tail -c 3"), ==, "PNG");
}

static void
test_damaged_types(void)
{
  static const char *const damages[] = {
      "UPDATE data_member SET type_id = owner_id",
      "UPDATE data_member SET owner_id = 100000",
      "UPDATE data_member SET first_byte = -first_byte",
      "UPDATE data_member SET size = 1 << 60",
      "UPDATE data_member SET name = hex(zeroblob(1000)) WHERE id = 1",
      "UPDATE data_type SET element_id = id WHERE element_id",
      "UPDATE data_type SET size = 0",
      "UPDATE data_type SET kind = 9",
      "UPDATE data SET type_id = 100000",
  };
  const char *session = session_of(&builds[0]);

  for (guint i = 0; i < G_N_ELEMENTS(damages); i++) {
    shell("cp %s damaged && sqlite3 damaged '%s'", session, damages[i]);
    expect_failure("*damaged*data*", LAYOUT, "damaged", "orders");
  }
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS(builds); i++) {
    g_autofree char *offsets = g_strconcat("/layout/offsets/", builds[i].name, NULL);
    g_autofree char *heap = g_strconcat("/layout/heap/", builds[i].name, NULL);

    g_test_add_data_func(offsets, &builds[i], test_offsets);
    g_test_add_data_func(heap, &builds[i], test_heap);
  }
  g_test_add_data_func("/layout/classes/gcc-O2", "g++ -O2", test_classes);
  g_test_add_data_func("/layout/classes/clang-O0", "clang++ -O0", test_classes);
  g_test_add_data_func("/layout/types-later/symbols", "strip --strip-debug", test_types_later);
  g_test_add_data_func("/layout/types-later/stripped", "strip", test_types_later);
  g_test_add_func("/layout/accesses", test_accesses);
  g_test_add_func("/layout/cache-lines", test_cache_lines);
  g_test_add_func("/layout/filters", test_filters);
  g_test_add_func("/layout/names", test_names);
  g_test_add_func("/layout/pictures", test_pictures);
  g_test_add_func("/layout/damaged-types", test_damaged_types);
  return support_run(NULL);
}

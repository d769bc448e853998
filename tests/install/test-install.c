/* What `meson install` leaves under an odd prefix, judged by the desktop's own validators. */
#include "tests/support/support.h"

#define SHARE "cd 'my prefix/share' && "
#define CLI "'my prefix/bin/flamewatch-cli' "
#define GERMAN "LOCPATH=$PWD LC_ALL=de_DE.UTF-8 "

/* The first test to run builds and installs. The build folder is then removed, so that nothing can
 * depend on it. */
static void
install_once(void)
{
  if (g_file_test("my prefix", G_FILE_TEST_EXISTS))
    return;
  shell("meson setup build " SOURCE_ROOT " --prefix \"$PWD/my prefix\" --libexecdir lib/flamewatch "
        "-Dtests=false -Doptimization=0 -Ddebug=false");
  shell("meson install -C build");
  shell("mv build/meson-logs/install-log.txt . && rm -r build");
}

static void
run_test(gconstpointer data)
{
  GTestFunc test = (GTestFunc)data;

  install_once();
  test();
}

static void
test_prefix(void)
{
  /* Nothing is installed outside the prefix. */
  g_assert_cmpstr(shell("grep -v -e '^#' -e \"^$PWD/my prefix\" install-log.txt || true"), ==, "");
  if (skip_unless_root())
    return;
  shell(CLI "record -o s -- split 100 && 'my prefix/bin/flamewatch' --version");
  g_assert_cmpint(sql_number("s", "SELECT count(*) FROM samples WHERE symbol = 'heavy'"), >, 0);
}

/* The simulator is found from the prefix, and Valgrind needs no other file beside it. */
static void
test_simulator(void)
{
  if (access(BUILD_ROOT "/backend/simulator/flamewatch-amd64-linux", X_OK) != 0) {
    g_test_skip("This machine cannot build the simulator.");
    return;
  }
  g_assert_cmpstr(shell(CLI
                        "record -o simulated --mem=simulated --caches 32K,256K,4M -- sh -c "
                        "\"'my prefix/lib/flamewatch/flamewatch-demo' whole 500 2>&1 | wc -l\""),
                  ==, "1");
  g_assert_cmpint(sql_number("simulated", "SELECT count(*) FROM samples WHERE symbol = "
                                          "'price_basket' AND mem_lvl = 'ram'"),
                  >, 0);
}

static void
test_metadata(void)
{
  shell(SHARE
        "desktop-file-validate applications/*.desktop && glib-compile-schemas --strict --dry-run "
        "glib-2.0/schemas && "
        "xmllint --noout --nonet dbus-1/system.d/* polkit-1/actions/* icons/hicolor/*/apps/*");
  /* The project has no web site to name. */
  assert_matches(shell(SHARE "appstreamcli validate --no-net metainfo/* | grep '^[EW]:' | grep -v "
                             "url-homepage-missing; echo end"),
                 "end");
  assert_matches(shell(SHARE "appstreamcli validate --no-net metainfo/* | tail -n 1"),
                 "*Validation*");
}

static void
test_mime_types(void)
{
  shell(
      "cp " SOURCE_ROOT
      "/tests/session/formats/1/combined.flamewatch session && printf 'PERFILE2\\0\\0' >recording");
  g_assert_cmpstr(shell("XDG_DATA_DIRS=\"$PWD/my prefix/share:/usr/share\" gio info -a "
                        "standard::content-type session recording | "
                        "sed -n 's/.*content-type: //p' | xargs"),
                  ==, "application/x-flamewatch application/x-perf-data");
  assert_matches(shell(SHARE "grep x-perf-data applications/mimeinfo.cache"),
                 "*org.flamewatch.Flamewatch.desktop*");
}

static void
test_unit(void)
{
  /* The exposure goes from 0 to 100. A root service with no hardening has 96. */
  shell("systemd-analyze security --offline=true --threshold=45 'my "
        "prefix'/lib/systemd/system/flamewatch-helper.service");
}

static void
test_man_pages(void)
{
  g_assert_cmpstr(shell(SHARE "for page in man/man?/*; do man --warnings -l $page 2>&1 >/dev/null; "
                              "done; ls man/man? | grep -c flame"),
                  ==, "3");
  /* The page has every command and option of the help. The loop prints any that it lacks. */
  g_assert_cmpstr(shell("MANWIDTH=999 man -l 'my prefix/share/man/man1/flamewatch-cli.1' >page && "
                        "for command in $(" CLI
                        "--help | awk '/^  / {print $1}'); do for word in $command $(" CLI
                        "$command --help | grep -o -e '--[a-z-]*[a-z]'); do grep -qwe $word page "
                        "&& echo found || echo $word; done; done | sort -u"),
                  ==, "found");
}

/* What the shell offers for the last word of @line. */
static const char *
complete(const char *line)
{
  return shell(
      "COMP_LINE='flamewatch-cli %s' bash -c '. /usr/share/bash-completion/bash_completion; "
      ". \"my prefix/share/bash-completion/completions/flamewatch-cli\"; COMP_WORDS=($COMP_LINE); "
      "COMP_POINT=${#COMP_LINE} COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _flamewatch_cli "
      "flamewatch-cli; echo ${COMPREPLY[@]}'",
      line);
}

static void
test_completion(void)
{
  g_assert_cmpstr(complete("re"), ==, "record report");
  g_assert_cmpstr(complete("record --wa"), ==, "--watch --waits");
  g_assert_cmpstr(complete("record --cac"), ==, "--caches");
  g_assert_cmpstr(complete("record -e page-f"), ==, "page-faults");
  g_assert_cmpstr(complete("report s --view l"), ==, "lines locks levels layout");
  g_assert_cmpstr(complete("report s --view s"), ==, "summary samples");
  g_assert_cmpstr(complete("export s --view f"), ==, "flame");
  g_assert_cmpstr(complete("export s --view t"), ==, "timeline");
}

/* Text follows the locale. Files and filters do not. */
static void
test_german(void)
{
  static const char *const formats[] = {
      "report --format csv", "report --view functions --format json",
      "report --view samples --format csv --filter 'time < 1.5s'", "export -o - --format folded"};

  shell("localedef -i de_DE -f UTF-8 ./de_DE.UTF-8 && cp " SOURCE_ROOT
        "/tests/session/formats/1/combined.flamewatch known");
  assert_matches(shell(GERMAN CLI "report known --view functions"), "*Funktion*,?*%*");
  for (guint i = 0; i < G_N_ELEMENTS(formats); i++)
    g_assert_cmpstr(shell(GERMAN CLI "%s known", formats[i]), ==,
                    shell(CLI "%s known", formats[i]));
  if (skip_unless_root())
    return;
  /* The recorder's own words. */
  assert_matches(
      shell(GERMAN CLI "record -o german --unprivileged --filter 'cpu >= 0' -- split 50 2>&1"),
      "*kein BPF*");
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_data_func("/install/prefix", test_prefix, run_test);
  g_test_add_data_func("/install/simulator", test_simulator, run_test);
  g_test_add_data_func("/install/metadata", test_metadata, run_test);
  g_test_add_data_func("/install/mime-types", test_mime_types, run_test);
  g_test_add_data_func("/install/unit", test_unit, run_test);
  g_test_add_data_func("/install/man-pages", test_man_pages, run_test);
  g_test_add_data_func("/install/completion", test_completion, run_test);
  g_test_add_data_func("/install/german", test_german, run_test);
  return support_run(NULL);
}

#include "tests/support/support.h"

static void
test_prefix(void)
{
  if (skip_unless_root())
    return;
  shell("meson setup build " SOURCE_ROOT
        " --prefix \"$PWD/my prefix\" --libexecdir lib/flamewatch -Dtests=false -Doptimization=0 "
        "-Ddebug=false && meson install -C build");
  g_assert_cmpstr(
      shell("grep -v -e '^#' -e \"^$PWD/my prefix\" build/meson-logs/install-log.txt || true"), ==,
      "");
  shell("rm -r build && 'my prefix/bin/flamewatch-cli' record -o s -- split 100 && 'my "
        "prefix/bin/flamewatch' --version");
  g_assert_cmpint(sql_number("s", "SELECT count(*) FROM samples WHERE symbol = 'heavy'"), >, 0);
  shell("cd 'my prefix/share' && desktop-file-validate applications/*.desktop && xmllint --noout "
        "--nonet mime/packages/* dbus-1/system.d/* polkit-1/actions/*");
}

int
main(int argc, char **argv)
{
  support_init(&argc, &argv);
  g_test_add_func("/install/prefix", test_prefix);
  return support_run(NULL);
}

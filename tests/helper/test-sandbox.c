/* The app inside bubblewrap, behind xdg-dbus-proxy with the Flatpak manifest's permissions. The
 * host's /usr stands in for the runtime. */
#include "tests/helper/bus.h"
#include "tests/ui/desktop.h"

#include <signal.h>

#define MANIFEST " " SOURCE_ROOT "/flatpak/org.flamewatch.Flamewatch.json"

/* A prefix that runs one of the app's programs in the sandbox. Its home is the folder "own". */
#define SANDBOX                                                                                    \
  AS_OWNER "bwrap --unshare-all --share-net --die-with-parent --proc /proc --dev /dev "            \
           "--ro-bind /usr /usr --symlink usr/lib /lib --symlink usr/lib64 /lib64 "                \
           "--ro-bind /sys/bus /sys/bus --ro-bind /sys/devices /sys/devices "                      \
           "--ro-bind /etc/fonts /etc/fonts --ro-bind /tmp/.X11-unix /tmp/.X11-unix "              \
           "--ro-bind $PWD/app /app --ro-bind $PWD/info /.flatpak-info "                           \
           "--bind $PWD/own $PWD/own --chdir $PWD/own --setenv HOME $PWD/own "                     \
           "--bind $PWD/proxy /run/dbus/system_bus_socket "                                        \
           "--setenv DBUS_SYSTEM_BUS_ADDRESS unix:path=/run/dbus/system_bus_socket "               \
           "--setenv GSETTINGS_SCHEMA_DIR /app "                                                   \
           "/app/"

/* Runs the function @test with a new home and a new proxy. */
static void
run_test(gconstpointer test)
{
  Job proxy;

  if (skip_unless_root())
    return;
  shell("rm -rf own proxy && mkdir -p app && mkdir -m 777 own && echo [Application] >info");
  shell("cp " BUILD_ROOT "/flamewatch " BUILD_ROOT "/flamewatch-cli app");
  shell("cp " BUILD_ROOT "/data/gschemas.compiled app");
  /* As in Flatpak, the proxy's root folder has the app's description too. */
  proxy = start(AS_OWNER "bwrap --die-with-parent --ro-bind /usr /usr --symlink usr/lib /lib "
                         "--symlink usr/lib64 /lib64 --bind /run /run --bind $PWD $PWD "
                         "--ro-bind $PWD/info /.flatpak-info "
                         "xdg-dbus-proxy unix:path=/run/dbus/system_bus_socket $PWD/proxy --filter "
                         "$(jq -r '.\"finish-args\"[]'" MANIFEST
                         " | sed -n 's/--system-talk-name/--talk/p')");
  wait_until("test -S proxy");
  ((void (*)(void))test)();
  finish(&proxy, SIGKILL);
}

/* The manifest parses, pins every source but our own, and asks for only one unusual permission. */
static void
test_manifest(void)
{
  g_assert_cmpstr(
      shell("flatpak-builder --show-manifest" MANIFEST " 2>&1 | jq '.modules | length'"), ==,
      shell("jq '.modules | length'" MANIFEST));
  g_assert_cmpstr(
      shell("jq -c '[.modules[].sources[] | select(.sha256 or .commit | not) | .type]'" MANIFEST),
      ==, "[\"dir\"]");
  g_assert_cmpstr(shell("jq -r '.\"finish-args\"[]'" MANIFEST
                        " | grep -v -e wayland -e fallback-x11 -e =ipc -e =dri"),
                  ==, "--system-talk-name=org.flamewatch.Helper1");
}

static void
test_attach(void)
{
  Job host = start(AS_OWNER "split 60000");

  wait_until("grep -q split /proc/%d/comm", host.pid);
  shell(SANDBOX "flamewatch-cli record -o s -p %d --duration 500ms", host.pid);
  g_assert_cmpint(sql_number("own/s", "SELECT count(*) FROM samples WHERE symbol = 'heavy'"), >, 0);
  expect_failure("*the whole machine was denied*",
                 SANDBOX "flamewatch-cli record -o t -a --filter 'pid == %d'", host.pid);
  finish(&host, SIGKILL);
}

static void
test_explanations(void)
{
  expect_failure("*From its sandbox*", SANDBOX "flamewatch-cli record -o s -- true");
  expect_failure("*From its sandbox*cannot simulate*",
                 SANDBOX "flamewatch-cli record -o s --mem=simulated -- true");
  bus_install_helper(FALSE);
  expect_failure("*no helper is installed outside it*", SANDBOX "flamewatch-cli record -o s -p 1");
  bus_install_helper(TRUE);
}

static void
test_window(void)
{
  Job host = start(AS_OWNER "split 60000");
  Job window = start(SANDBOX "flamewatch");

  desktop_await("Flamewatch");
  shell("xdotool key ctrl+r");
  desktop_await("New Recording");
  shell("xdotool type split; sleep 1.5; xdotool key Return");
  wait_until(
      "flamewatch-cli report own/.cache/flamewatch/*.flamewatch --view functions | grep heavy");
  finish(&host, SIGKILL);
  desktop_await(RUN_TITLE);
  finish(&window, SIGKILL);
}

int
main(int argc, char **argv)
{
  bus_enter_namespaces(argv);
  support_init(&argc, &argv);
  bus_start();
  desktop_start();
  g_test_add_func("/sandbox/manifest", test_manifest);
  g_test_add_data_func("/sandbox/attach", test_attach, run_test);
  g_test_add_data_func("/sandbox/explanations", test_explanations, run_test);
  g_test_add_data_func("/sandbox/window", test_window, run_test);
  return support_run(bus_stop);
}

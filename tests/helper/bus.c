#include "tests/helper/bus.h"

#include <polkit/polkit.h>

#define SERVICE "org.flamewatch.Helper1.service"

static char *home;
static Job bus_daemon, polkit_daemon;
static Answer next_answer;
static const char *asked_action;

void
bus_enter_namespaces(char **argv)
{
  g_autoptr(GStrvBuilder) command = g_strv_builder_new();

  if (geteuid() != 0 || g_getenv("FLAMEWATCH_TEST_INSIDE"))
    return;
  g_setenv("FLAMEWATCH_TEST_INSIDE", "1", TRUE);
  /* A shell is the first process, which reaps the orphans. */
  g_strv_builder_add_many(command, "unshare", "-m", "-p", "-f", "--mount-proc", "--kill-child",
                          "sh", "-c", "\"$@\"; exit", "sh", NULL);
  g_strv_builder_addv(command, (const char **)argv);
  execvp("unshare", g_strv_builder_end(command));
  g_error("unshare: %s", g_strerror(errno));
}

void
bus_install_helper(gboolean is_installed)
{
  shell("pkill -x flamewatch-help; rm -f %s/services/*", home);
  if (is_installed)
    shell("sed 's|^Exec=.*/|Exec=%s/bin/|' " BUILD_ROOT "/data/" SERVICE " >%s/services/" SERVICE,
          home, home);
  shell("gdbus call --system -d org.freedesktop.DBus -o / -m org.freedesktop.DBus.ReloadConfig");
}

/* The users daemon, bin and nobody are those of AS_ADMIN, AS_REFUSED and AS_OWNER. */
static const char polkit_rules[] =
    "polkit.addRule(function(action, subject) {\n"
    "  if (subject.user == 'daemon')\n"
    "    return polkit.Result.YES;\n"
    "  if (subject.user == 'nobody' && action.id == 'org.flamewatch.record-own')\n"
    "    return polkit.Result.YES;\n"
    "  if (subject.user == 'nobody' || subject.user == 'bin')\n"
    "    return polkit.Result.NO;\n"
    "});\n";

static void
write_configuration(void)
{
  /* This is the stock system bus's default policy, without its user and its activation helper. */
  g_autofree char *bus = g_strdup_printf(
      "<busconfig>"
      "  <type>system</type>"
      "  <listen>unix:path=/run/dbus/system_bus_socket</listen>"
      "  <auth>EXTERNAL</auth>"
      "  <servicedir>%s/services</servicedir>"
      "  <policy context='default'>"
      "    <allow user='*'/>"
      "    <deny own='*'/>"
      "    <deny send_type='method_call'/>"
      "    <allow send_type='signal'/>"
      "    <allow send_requested_reply='true' send_type='method_return'/>"
      "    <allow send_requested_reply='true' send_type='error'/>"
      "    <allow receive_type='*'/>"
      "    <allow send_destination='org.freedesktop.DBus'/>"
      "  </policy>"
      "  <include>/usr/share/dbus-1/system.d/org.freedesktop.PolicyKit1.conf</include>"
      "  <include>" SOURCE_ROOT "/data/org.flamewatch.Helper1.conf</include>"
      "</busconfig>",
      home);

  g_assert_true(g_file_set_contents("rules/10-test.rules", polkit_rules, -1, NULL));
  g_assert_true(g_file_set_contents("bus.conf", bus, -1, NULL));
  shell("cp " BUILD_ROOT "/data/org.flamewatch.policy actions");
  shell("cp /usr/share/polkit-1/actions/org.freedesktop.policykit.policy actions");
}

/* These mounts exist only in the test's namespace. */
static void
hide_system_configuration(void)
{
  shell("mount --bind actions /usr/share/polkit-1/actions");
  shell("mount --bind rules /etc/polkit-1/rules.d");
  shell("mount --bind empty /usr/share/polkit-1/rules.d");
  shell("mount -t tmpfs -o mode=755 none /run && mkdir -m 755 /run/dbus");
}

static void
start_daemons(void)
{
  bus_daemon =
      start("dbus-daemon --config-file=%s/bus.conf --nofork --nosyslog 2>%s/bus.log", home, home);
  wait_until("test -S /run/dbus/system_bus_socket");
  polkit_daemon = start("/usr/lib/polkit-1/polkitd --no-debug");
  shell("gdbus wait --system --timeout 60 org.freedesktop.PolicyKit1");
}

void
bus_restart(void)
{
  finish(&bus_daemon, SIGKILL);
  finish(&polkit_daemon, SIGKILL);
  shell("rm /run/dbus/system_bus_socket");
  start_daemons();
}

void
bus_start(void)
{
  g_autofree char *path = NULL;

  if (geteuid() != 0)
    return;
  home = g_get_current_dir();
  /* A file system of its own, because /tmp may not honour setuid. */
  shell("mount -t tmpfs -o mode=755 none .");
  g_assert_cmpint(chdir(home), ==, 0);
  shell("mkdir bin actions rules empty services && mkdir -m 777 work");
  shell("cd " BUILD_ROOT " && cp flamewatch-cli flamewatch-helper flamewatch-recorder %s/bin",
        home);
  shell("cd " BUILD_ROOT "/tests/workloads && cp split pages race places waiter pointers %s/bin",
        home);
  write_configuration();
  shell("chmod -R a+rX .");
  hide_system_configuration();
  path = g_strdup_printf("%s/bin:/usr/bin:/bin:/usr/sbin", home);
  g_setenv("PATH", path, TRUE);
  g_setenv("SHELL", "/bin/sh", TRUE);
  g_unsetenv("DBUS_SYSTEM_BUS_ADDRESS");
  start_daemons();
  bus_install_helper(TRUE);
  g_assert_cmpint(chdir("work"), ==, 0);
}

void
bus_stop(void)
{
  if (home && chdir("/") == 0)
    shell("umount -l %s", home);
}

/* Tells polkit that the first of @identities has authenticated. */
static void
report_authentication(GDBusConnection *bus, const char *cookie, GVariant *identities)
{
  const guint32 agent_uid = 0;
  g_autoptr(GVariant) identity = g_variant_get_child_value(identities, 0);
  G_GNUC_UNUSED g_autoptr(GVariant) reply = g_dbus_connection_call_sync(
      bus, "org.freedesktop.PolicyKit1", "/org/freedesktop/PolicyKit1/Authority",
      "org.freedesktop.PolicyKit1.Authority", "AuthenticationAgentResponse2",
      g_variant_new("(us@(sa{sv}))", agent_uid, cookie, identity), NULL, G_DBUS_CALL_FLAGS_NONE, -1,
      NULL, NULL);
}

static void
on_prompt(GDBusConnection *bus, const char *sender, const char *path, const char *interface,
          const char *method, GVariant *parameters, GDBusMethodInvocation *call, gpointer data)
{
  g_autoptr(GVariant) identities = NULL;
  const char *action, *cookie;

  g_variant_get(parameters, "(&sssa{ss}&s@a(sa{sv}))", &action, NULL, NULL, NULL, &cookie,
                &identities);
  asked_action = g_intern_string(action);
  switch (next_answer) {
  case AGENT_ACCEPTS:
    report_authentication(bus, cookie, identities);
    g_dbus_method_invocation_return_value(call, NULL);
    break;
  case AGENT_FAILS:
    g_dbus_method_invocation_return_value(call, NULL);
    break;
  case AGENT_DISMISSES:
    g_dbus_method_invocation_return_dbus_error(call, "org.freedesktop.PolicyKit1.Error.Cancelled",
                                               "dismissed");
    break;
  case AGENT_WAITS:
    g_object_unref(call);
    break;
  }
}

static void
export_agent(void)
{
  static const GDBusInterfaceVTable vtable = {.method_call = on_prompt};
  static const char xml[] = "<node>"
                            "  <interface name='org.freedesktop.PolicyKit1.AuthenticationAgent'>"
                            "    <method name='BeginAuthentication'>"
                            "      <arg name='action' type='s'/>"
                            "      <arg name='message' type='s'/>"
                            "      <arg name='icon' type='s'/>"
                            "      <arg name='details' type='a{ss}'/>"
                            "      <arg name='cookie' type='s'/>"
                            "      <arg name='identities' type='a(sa{sv})'/>"
                            "    </method>"
                            "  </interface>"
                            "</node>";
  g_autoptr(GDBusNodeInfo) node = g_dbus_node_info_new_for_xml(xml, NULL);

  g_dbus_connection_register_object(g_bus_get_sync(G_BUS_TYPE_SYSTEM, NULL, NULL), "/agent",
                                    node->interfaces[0], &vtable, NULL, NULL, NULL);
}

const char **
bus_add_agent(GPid pid, Answer answer)
{
  static PolkitAuthority *authority;
  g_autoptr(PolkitSubject) subject = polkit_unix_process_new_for_owner(pid, 0, PROMPTED_UID);
  g_autoptr(GError) error = NULL;

  if (!authority) {
    authority = polkit_authority_get_sync(NULL, NULL);
    export_agent();
  }
  next_answer = answer;
  asked_action = NULL;
  polkit_authority_register_authentication_agent_sync(authority, subject, "C", "/agent", NULL,
                                                      &error);
  g_assert_no_error(error);
  return &asked_action;
}

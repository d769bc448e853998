<!DOCTYPE node PUBLIC "-//freedesktop//DTD D-BUS Object Introspection 1.0//EN"
  "http://www.freedesktop.org/standards/dbus/1.0/introspect.dtd">
<!-- docs/helper.md describes the dictionaries. -->
<node>
  <interface name="org.flamewatch.Helper1">
    <!-- For each process: pid, start time, uid, CPU ticks, name, command line. A sandboxed caller gets
         the name again in place of the command line, unless polkit lets it record that user. -->
    <method name="ListProcesses">
      <arg name="processes" type="a(ututss)" direction="out"/>
    </method>
    <!-- Returns once the events are armed. The recording stops when the caller leaves the bus. -->
    <method name="Start">
      <arg name="request" type="a{sv}" direction="in"/>
      <arg name="id" type="u" direction="out"/>
    </method>
    <method name="Stop">
      <arg name="id" type="u" direction="in"/>
      <arg name="options" type="a{sv}" direction="in"/>
    </method>
    <!-- Both signals go to the recording's owner alone. -->
    <signal name="Progress">
      <arg name="id" type="u"/>
      <arg name="status" type="a{sv}"/>
    </signal>
    <signal name="Finished">
      <arg name="id" type="u"/>
      <arg name="status" type="a{sv}"/>
    </signal>
  </interface>
</node>

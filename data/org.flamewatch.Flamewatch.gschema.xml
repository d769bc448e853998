<?xml version="1.0" encoding="UTF-8"?>
<schemalist>
  <schema id="org.flamewatch.Flamewatch.window" path="/org/flamewatch/Flamewatch/window/">
    <key name="default-width" type="i">
      <default>1200</default>
      <summary>Width</summary>
    </key>
    <key name="default-height" type="i">
      <default>780</default>
      <summary>Height</summary>
    </key>
    <key name="maximized" type="b">
      <default>false</default>
      <summary>Whether it is maximised</summary>
    </key>
    <key name="flame-grouping" type="s">
      <choices>
        <choice value="pool"/>
        <choice value="name"/>
        <choice value="thread"/>
        <choice value="process"/>
        <choice value="none"/>
      </choices>
      <default>'pool'</default>
      <summary>How the flame graph groups threads</summary>
    </key>
    <key name="strip-height" type="i">
      <range min="0" max="4096"/>
      <default>64</default>
      <summary>How many pixels the time strip may take for its threads</summary>
    </key>
  </schema>

  <!-- The record dialog, as it was when a recording was last started. A choice is its place in its menu. -->
  <schema id="org.flamewatch.Flamewatch.recording" path="/org/flamewatch/Flamewatch/recording/">
    <key name="title" type="s">
      <default>''</default>
      <summary>What was recorded, for people; empty before the first recording</summary>
    </key>
    <key name="target" type="s">
      <default>'command'</default>
      <summary>command, process or machine</summary>
    </key>
    <key name="command" type="s">
      <default>''</default>
      <summary>The command line</summary>
    </key>
    <key name="folder" type="s">
      <default>''</default>
      <summary>The folder that it runs in</summary>
    </key>
    <key name="environment" type="s">
      <default>''</default>
      <summary>What is added to its environment</summary>
    </key>
    <key name="cgroup" type="s">
      <default>''</default>
      <summary>The control group</summary>
    </key>
    <key name="cpus" type="s">
      <default>''</default>
      <summary>The CPUs</summary>
    </key>
    <key name="duration" type="s">
      <default>''</default>
      <summary>When to stop</summary>
    </key>
    <key name="call-graph" type="u">
      <default>0</default>
      <summary>How stacks are taken</summary>
    </key>
    <key name="kernel" type="u">
      <default>0</default>
      <summary>Whether the kernel is sampled</summary>
    </key>
    <key name="unprivileged" type="b">
      <default>false</default>
      <summary>Whether it does without privileges</summary>
    </key>
    <key name="jit-names" type="b">
      <default>false</default>
      <summary>Whether the command’s runtime is asked to name the code that it generates</summary>
    </key>
    <key name="no-code" type="b">
      <default>false</default>
      <summary>Whether the session is to hold no machine code</summary>
    </key>
    <key name="waits" type="b">
      <default>false</default>
      <summary>Whether it records what threads wait for</summary>
    </key>
    <key name="heap" type="b">
      <default>false</default>
      <summary>Whether it records allocations</summary>
    </key>
    <key name="heap-blocks" type="u">
      <range min="0" max="1"/>
      <default>0</default>
      <summary>Which allocations: 0 for a sample of them, 1 for all</summary>
    </key>
    <key name="no-arguments" type="b">
      <default>false</default>
      <summary>Whether the session is to hold no program’s arguments</summary>
    </key>
    <key name="events" type="a(sdus)">
      <default>[]</default>
      <summary>The name, rate, kind of rate and filter of each event</summary>
    </key>
    <key name="memory" type="(ubds)">
      <default>(0, false, 1024, '')</default>
      <summary>The source of addresses, whether and from what size blocks are named, and the filter</summary>
    </key>
    <key name="caches" type="s">
      <default>''</default>
      <summary>The sizes of the simulated caches; empty for this machine’s</summary>
    </key>
    <key name="watchpoints" type="a(sus)">
      <default>[]</default>
      <summary>The name, access and filter of each watchpoint</summary>
    </key>
  </schema>
</schemalist>

<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-flamewatch">
    <comment>Flamewatch session</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <glob pattern="*.flamewatch"/>
    <magic priority="60">
      <match type="string" offset="0" value="SQLite format 3">
        <match type="string" offset="68" value="FlWt"/>
      </match>
    </magic>
  </mime-type>
  <mime-type type="application/x-perf-data">
    <comment>perf recording</comment>
    <glob pattern="perf.data"/>
    <magic>
      <match type="string" offset="0" value="PERFILE2"/>
    </magic>
  </mime-type>
</mime-info>

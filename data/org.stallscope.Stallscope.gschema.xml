<?xml version="1.0" encoding="UTF-8"?>
<schemalist gettext-domain="stallscope">
  <!-- The values are AdwColorScheme's. -->
  <enum id="org.stallscope.Stallscope.ColorScheme">
    <value nick="system" value="0"/>
    <value nick="light" value="1"/>
    <value nick="dark" value="4"/>
  </enum>
  <schema id="org.stallscope.Stallscope" path="/org/stallscope/Stallscope/">
    <key name="color-scheme" enum="org.stallscope.Stallscope.ColorScheme">
      <default>'system'</default>
      <summary>Light, dark, or as the desktop is</summary>
    </key>
    <key name="show-switches" type="b">
      <default>true</default>
      <summary>Show context switches as red lines</summary>
    </key>
    <key name="bold-switches" type="b">
      <default>false</default>
      <summary>Draw context switches at the lane’s full height</summary>
    </key>
    <key name="shade-unscheduled" type="b">
      <default>true</default>
      <summary>Cross-hatch the time in which a thread was not running</summary>
    </key>
    <key name="show-sidebar" type="b">
      <default>true</default>
      <summary>Show the Overview, Element Details and Filters</summary>
    </key>
    <key name="show-tables" type="b">
      <default>true</default>
      <summary>Show the tables under the timeline</summary>
    </key>
    <key name="sidebar-width" type="i">
      <default>0</default>
      <summary>Width of that side pane; 0 for the least</summary>
    </key>
    <key name="tables-height" type="i">
      <default>0</default>
      <summary>Height of the tables; 0 for a third of the window</summary>
    </key>
    <key name="table" type="s">
      <default>'why'</default>
      <summary>The table that is shown</summary>
    </key>
    <key name="window-width" type="i">
      <default>1440</default>
      <summary>Window width</summary>
    </key>
    <key name="window-height" type="i">
      <default>900</default>
      <summary>Window height</summary>
    </key>
    <key name="window-maximized" type="b">
      <default>false</default>
      <summary>Whether the window is maximized</summary>
    </key>
    <key name="symbol-folders" type="as">
      <default>[]</default>
      <summary>Folders in which to look for recorded binaries first</summary>
    </key>
    <key name="editor-command" type="s">
      <default>''</default>
      <summary>The command that opens file %f at line %l; empty for the desktop’s text editor</summary>
    </key>
    <key name="recent-commands" type="a(ssx)">
      <default>[]</default>
      <summary>Recorded commands, the latest first, each with its folder and its Unix time</summary>
    </key>
    <key name="record-command" type="s">
      <default>''</default>
      <summary>The last recorded command of version 0.1, which moves to recent-commands</summary>
    </key>
    <key name="record-folder" type="s">
      <default>''</default>
      <summary>The folder in which it ran</summary>
    </key>
  </schema>
</schemalist>

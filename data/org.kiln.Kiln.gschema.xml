<?xml version="1.0" encoding="UTF-8"?>
<schemalist gettext-domain="kiln">
  <schema id="org.kiln.Kiln" path="/org/kiln/Kiln/">
    <key name="window-size" type="(ii)">
      <default>(1280, 800)</default>
      <summary>Size of the window</summary>
    </key>
    <key name="window-maximized" type="b">
      <default>false</default>
      <summary>Whether the window is maximized</summary>
    </key>
    <key name="show-timeline" type="b">
      <default>true</default>
      <summary>Show the timeline</summary>
    </key>
    <key name="show-side-panel" type="b">
      <default>true</default>
      <summary>Show the side panel</summary>
    </key>
    <key name="icicle" type="b">
      <default>false</default>
      <summary>Let flame graphs grow downwards</summary>
    </key>
    <key name="sort-by-name" type="b">
      <default>false</default>
      <summary>Order the frames of flame graphs by name, not by cost</summary>
    </key>
    <key name="color-by-binary" type="b">
      <default>false</default>
      <summary>Colour the frames of flame graphs by binary, not by kind of code</summary>
    </key>
    <key name="ownership" type="aay">
      <default>[]</default>
      <summary>Binaries and source folders that are your code (+PATTERN), or are not (-PATTERN)</summary>
    </key>
    <key name="prefer-dark" type="b">
      <default>false</default>
      <summary>Use the dark variant of the theme</summary>
    </key>
    <key name="reload-on-change" type="b">
      <default>true</default>
      <summary>Load a recording again when its file changes</summary>
    </key>
    <key name="offer-tour" type="b">
      <default>true</default>
      <summary>Offer the tour when a recording opens</summary>
    </key>
    <key name="debug-folders" type="aay">
      <default>[]</default>
      <summary>Folders in which to look for binaries and debug files</summary>
    </key>
    <key name="source-maps" type="aay">
      <default>[]</default>
      <summary>Where source files have moved to, each as OLD=NEW</summary>
    </key>
    <key name="annotate-panels" type="s">
      <choices>
        <choice value="source"/>
        <choice value="both"/>
        <choice value="assembly"/>
      </choices>
      <default>"source"</default>
      <summary>What Annotate shows of a function that has both source and assembly</summary>
    </key>
    <key name="intel-syntax" type="b">
      <default>false</default>
      <summary>Write x86 code in Intel’s syntax, not AT&amp;T’s</summary>
    </key>
    <key name="editor-command" type="s">
      <default>""</default>
      <summary>The command that opens the source file %f at line %l</summary>
      <description>If it is empty, the desktop’s text editor opens the file.</description>
    </key>
  </schema>
</schemalist>

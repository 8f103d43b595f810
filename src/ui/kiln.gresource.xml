<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/kiln/Kiln">
    <file>style.css</file>
    <file alias="gtk/menus.ui">menus.ui</file>
    <file alias="icons/scalable/apps/org.kiln.Kiln.svg">icons/org.kiln.Kiln.svg</file>
    <file alias="icons/scalable/apps/org.kiln.Kiln-symbolic.svg">icons/org.kiln.Kiln-symbolic.svg</file>
  </gresource>
</gresources>

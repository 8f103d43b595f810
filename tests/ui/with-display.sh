#!/bin/sh
# Runs a program on an X server of its own, away from the user's settings and session.
set -eu

command -v xvfb-run >/dev/null || {
  echo 'Skipped: xvfb-run is not installed'
  exit 77
}
unset WAYLAND_DISPLAY GTK_THEME GTK_MODULES GDK_SCALE
export GDK_BACKEND=x11 GSETTINGS_BACKEND=memory NO_AT_BRIDGE=1 GDK_GL=disable GIO_USE_VFS=local
export DBUS_SESSION_BUS_ADDRESS=disabled: XDG_CONFIG_HOME=/nonexistent
LSAN_OPTIONS="suppressions=$(dirname "$0")/leaks.supp:print_suppressions=0"
TSAN_OPTIONS="suppressions=$(dirname "$0")/threads.supp:report_thread_leaks=0"
export LSAN_OPTIONS TSAN_OPTIONS
exec xvfb-run -a -s '-screen 0 1280x800x24 -noreset' "$@"

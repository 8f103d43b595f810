ui_test_deps = [ui_dep, perfdata_dep, test_support_dep]
ui_test_lib = static_library('test-window',
  'test-recording.c',
  'test-window.c',
  dependencies: ui_test_deps,
)
with_display = find_program('with-display.sh')

ui_sources = []
ui_link_args = load_link_args
if get_option('b_sanitize').contains('thread')
  ui_sources = files('../load/test-tsan.c', 'test-tsan-tasks.c')
  foreach name : ['task_new', 'task_run_in_thread', 'task_return_boolean', 'atomic_rc_box_release_full']
    ui_link_args += '-Wl,--wrap=g_' + name
  endforeach
endif

foreach name : ['code-views', 'handing-over', 'newcomer', 'outputs', 'record-dialog', 'session', 'time', 'ui']
  test(name, with_display,
    args: executable('test-' + name, 'test-' + name + '.c', ui_sources,
      link_args: ui_link_args,
      c_args: '-DSTEP_BRANCHES="@0@"'.format(step_branches.full_path()),
      link_with: ui_test_lib,
      dependencies: ui_test_deps,
    ),
    depends: step_branches,
    env: test_env,
    suite: 'ui',
    timeout: 180,
  )
endforeach

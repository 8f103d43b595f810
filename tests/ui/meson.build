ui_test_deps = [ui_dep, perfdata_dep, test_support_dep]
ui_test_lib = static_library('test-window',
  'test-recording.c',
  'test-window.c',
  dependencies: ui_test_deps,
)
with_display = find_program('with-display.sh')

foreach name : ['code-views', 'handing-over', 'newcomer', 'outputs', 'session', 'ui']
  test(name, with_display,
    args: executable('test-' + name, 'test-' + name + '.c',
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

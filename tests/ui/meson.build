ui_test_deps = [ui_dep, perfdata_dep, test_support_dep]
ui_test_lib = static_library('test-window',
  'test-recording.c',
  'test-window.c',
  dependencies: ui_test_deps,
)
with_display = find_program('with-display.sh')

test('window', with_display,
  args: executable('test-ui', 'test-ui.c', link_with: ui_test_lib, dependencies: ui_test_deps),
  env: test_env,
  suite: 'ui',
  timeout: 180,
)

test('code-views', with_display,
  args: executable('test-code-views', 'test-code-views.c',
    c_args: '-DSTEP_BRANCHES="@0@"'.format(step_branches.full_path()),
    link_with: ui_test_lib,
    dependencies: ui_test_deps,
  ),
  depends: step_branches,
  env: test_env,
  suite: 'ui',
  timeout: 180,
)

test('record-and-tour', with_display,
  args: executable('test-newcomer', 'test-newcomer.c', link_with: ui_test_lib, dependencies: ui_test_deps),
  env: test_env,
  suite: 'ui',
  timeout: 180,
)

test('handing-over', with_display,
  args: executable('test-handing-over', 'test-handing-over.c', link_with: ui_test_lib, dependencies: ui_test_deps),
  env: test_env,
  suite: 'ui',
  timeout: 180,
)

test('outputs', with_display,
  args: executable('test-outputs', 'test-outputs.c', link_with: ui_test_lib, dependencies: ui_test_deps),
  env: test_env,
  suite: 'ui',
  timeout: 180,
)

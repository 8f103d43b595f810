test_support_lib = static_library('test-support',
  'test-profile.c',
  'test-workspace.c',
  dependencies: [gio_dep, profile_dep],
)
test_support_dep = declare_dependency(
  link_with: test_support_lib,
  include_directories: include_directories('.'),
  dependencies: [gio_dep, profile_dep],
)

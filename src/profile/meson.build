profile_lib = static_library('kiln-profile',
  'kiln-array.c',
  'kiln-id-map.c',
  'kiln-profile-builder.c',
  'kiln-profile.c',
  'kiln-rows.c',
  'kiln-stack-index.c',
  include_directories: src_inc,
  dependencies: glib_dep,
)
profile_dep = declare_dependency(
  link_with: profile_lib,
  include_directories: src_inc,
  dependencies: glib_dep,
)

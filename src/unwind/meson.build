unwind_lib = static_library('kiln-unwind',
  'kiln-address-space.c',
  'kiln-arch.c',
  'kiln-go-switches.c',
  'kiln-libunwind.c',
  'kiln-unwind-rule.c',
  'kiln-unwind-tables.c',
  'kiln-unwinder.c',
  dependencies: [symbols_dep, dependency('libunwind-generic')],
)
unwind_dep = declare_dependency(link_with: unwind_lib, dependencies: symbols_dep)

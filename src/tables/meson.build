tables_deps = [annotate_dep, explain_dep]
tables_lib = static_library('kiln-tables',
  'kiln-branch-tables.c',
  'kiln-cost-tables.c',
  'kiln-diff-tables.c',
  'kiln-json.c',
  'kiln-measure-title.c',
  'kiln-line-changes.c',
  'kiln-table-data.c',
  'kiln-table-text.c',
  'kiln-table.c',
  'kiln-time-tables.c',
  'kiln-tree-table.c',
  dependencies: tables_deps,
)
tables_dep = declare_dependency(link_with: tables_lib, dependencies: tables_deps)

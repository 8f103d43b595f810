po_dir = meson.project_source_root() / 'po'

desktop_file = i18n.merge_file(
  input: application_id + '.desktop.in',
  output: application_id + '.desktop',
  type: 'desktop',
  po_dir: po_dir,
  install: true,
  install_dir: datadir / 'applications',
)
metainfo_file = i18n.merge_file(
  input: application_id + '.metainfo.xml.in',
  output: application_id + '.metainfo.xml',
  po_dir: po_dir,
  install: true,
  install_dir: datadir / 'metainfo',
)
mime_file = files(application_id + '.mime.xml')
install_data(mime_file, install_dir: datadir / 'mime/packages', rename: application_id + '.xml')
install_data(application_id + '.gschema.xml', install_dir: datadir / 'glib-2.0/schemas')
install_data('icons' / application_id + '.svg',
  install_dir: datadir / 'icons/hicolor/scalable/apps',
)
install_data('icons' / application_id + '-symbolic.svg',
  install_dir: datadir / 'icons/hicolor/symbolic/apps',
)

install_man('kiln.1', 'kiln-cli.1')
foreach program : ['kiln', 'kiln-cli']
  install_data('kiln.bash', install_dir: datadir / 'bash-completion/completions', rename: program)
endforeach
install_data('example/example.tar.zst', install_dir: datadir / 'kiln')
# An uninstalled kiln finds the example here.
import('fs').copyfile('example/example.tar.zst')

manual_pages = []
foreach name : ['self-and-inclusive', 'findings', 'window', 'recording', 'time', 'numbers', 'compare', 'annotate',
                'branches', 'export', 'health', 'stacks', 'names', 'loading', 'formats', 'cli']
  manual_pages += meson.project_source_root() / 'docs' / name + '.md'
endforeach
custom_target('manual',
  input: manual_pages,
  output: 'manual.html',
  command: [find_program('make-manual.py'), find_program('cmark-gfm'), '@OUTPUT@', '@INPUT@'],
  install: true,
  install_dir: datadir / 'kiln',
)

# An uninstalled kiln finds its schema here.
compiled_schemas = gnome.compile_schemas(
  build_by_default: true,
  depend_files: application_id + '.gschema.xml',
)

gnome.post_install(
  glib_compile_schemas: true,
  gtk_update_icon_cache: true,
  update_desktop_database: true,
  update_mime_database: true,
)

# Kiln has no home page to name, which AppStream 1.0 warns of.
appstreamcli = find_program('appstreamcli', version: '>= 1.0', required: false)
appstream_args = appstreamcli.found() ? ['--override=url-homepage-missing=info'] : []
validators = {
  'desktop-entry': ['desktop-file-validate', [desktop_file]],
  'appstream': ['appstreamcli', ['validate', '--no-net', appstream_args, metainfo_file]],
  'schema': ['glib-compile-schemas', ['--strict', '--dry-run', meson.current_source_dir()]],
  'icons': ['xmllint', ['--noout', files('icons/org.kiln.Kiln.svg', 'icons/org.kiln.Kiln-symbolic.svg')]],
}
foreach name, validator : validators
  program = find_program(validator[0], required: false)
  if program.found()
    test(name, program, args: validator[1], suite: 'data')
  endif
endforeach
test('mime', find_program('check-mime.sh'), args: mime_file, suite: 'data')

i18n.gettext('kiln', preset: 'glib')
test('translations', find_program('update'), args: '--check', suite: 'data')

i18n.gettext('kiln', preset: 'glib')

/* The former names of what kiln-symbolizer.h declares. */
#pragma once

#include "symbols/kiln-address-batches.h"

typedef KilnDso KilnModule, KilnObject;
typedef KilnDsoId KilnIdentity;
typedef KilnLocator KilnSite;
typedef KilnAddressBatches KilnStretches;
#define kiln_stretches_free kiln_address_batches_free
#define kiln_site_clear kiln_locator_clear
#define kiln_module_new kiln_dso_new
#define kiln_module_free kiln_dso_free
#define kiln_module_reopen kiln_dso_reopen
#define kiln_module_prepare kiln_dso_prepare
#define kiln_module_get_code_file kiln_dso_get_code_file
#define kiln_module_get_debug_file kiln_dso_get_debug_file
#define kiln_module_get_jit_dump kiln_dso_get_jit_dump
#define kiln_module_get_code kiln_dso_get_code
#define kiln_module_get_machine kiln_dso_get_machine
#define kiln_module_offset_to_address kiln_dso_offset_to_address
#define kiln_module_get_scopes(dso, ...)                                                           \
  kiln_symbolizer_get_scopes (kiln_dso_get_symbolizer (dso), __VA_ARGS__)
#define kiln_module_get_split_file(dso, ...)                                                       \
  kiln_symbolizer_get_split_file (kiln_dso_get_symbolizer (dso), __VA_ARGS__)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (KilnModule, kiln_dso_free)

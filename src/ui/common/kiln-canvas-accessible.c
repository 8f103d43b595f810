#include "ui/common/kiln-canvas-accessible.h"

#include "ui/common/kiln-canvas.h"

struct _KilnCanvasAccessible
{
  GtkWidgetAccessible parent_instance;

  GArray *ids;       /* NULL until asked for */
  GHashTable *items; /* id to KilnItemAccessible */
  uint32_t focused;
};

typedef struct
{
  AtkObject parent_instance;

  KilnCanvasAccessible *owner; /* NULL once the item is gone */
  KilnCanvasItem item;
} KilnItemAccessible;

typedef AtkObjectClass KilnItemAccessibleClass;

static void item_component_init (AtkComponentIface *iface);
static void item_action_init (AtkActionIface *iface);
static GType kiln_item_accessible_get_type (void);

G_DEFINE_FINAL_TYPE (KilnCanvasAccessible, kiln_canvas_accessible, GTK_TYPE_WIDGET_ACCESSIBLE)
G_DEFINE_FINAL_TYPE_WITH_CODE (KilnItemAccessible,
                               kiln_item_accessible,
                               ATK_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (ATK_TYPE_COMPONENT, item_component_init)
                                   G_IMPLEMENT_INTERFACE (ATK_TYPE_ACTION, item_action_init))

static KilnCanvas *
get_canvas (KilnCanvasAccessible *self)
{
  return self ? KILN_CANVAS (gtk_accessible_get_widget (GTK_ACCESSIBLE (self))) : NULL;
}

static const GArray *
get_ids (KilnCanvasAccessible *self)
{
  KilnCanvas *canvas = get_canvas (self);

  if (!self->ids)
    {
      self->ids = g_array_new (FALSE, FALSE, sizeof (uint32_t));
      if (canvas)
        KILN_CANVAS_GET_CLASS (canvas)->list_items (canvas, self->ids);
    }
  return self->ids;
}

static void
item_get_extents (
    AtkComponent *component, int *x, int *y, int *width, int *height, AtkCoordType coordinates)
{
  const KilnItemAccessible *self = (KilnItemAccessible *) component;

  *x = *y = 0;
  if (self->owner && coordinates != ATK_XY_PARENT)
    atk_component_get_extents (ATK_COMPONENT (self->owner), x, y, NULL, NULL, coordinates);
  *x += self->item.area.x;
  *y += self->item.area.y;
  *width = self->item.area.width;
  *height = self->item.area.height;
}

static void
item_component_init (AtkComponentIface *iface)
{
  iface->get_extents = item_get_extents;
}

static gboolean
item_do_action (AtkAction *action, int index)
{
  const KilnItemAccessible *self = (KilnItemAccessible *) action;
  KilnCanvas *canvas = get_canvas (self->owner);

  if (!canvas || index != 0)
    return FALSE;
  KILN_CANVAS_GET_CLASS (canvas)->activate_item (canvas, self->item.id);
  return TRUE;
}

static int
item_get_n_actions (AtkAction *action)
{
  return 1;
}

static const char *
item_get_action_name (AtkAction *action, int index)
{
  return index == 0 ? "activate" : NULL;
}

static void
item_action_init (AtkActionIface *iface)
{
  iface->do_action = item_do_action;
  iface->get_n_actions = item_get_n_actions;
  iface->get_name = item_get_action_name;
}

static AtkObject *
item_get_parent (AtkObject *object)
{
  return (AtkObject *) ((KilnItemAccessible *) object)->owner;
}

static int
item_get_index_in_parent (AtkObject *object)
{
  const KilnItemAccessible *self = (KilnItemAccessible *) object;
  const GArray *ids = self->owner ? get_ids (self->owner) : NULL;

  for (uint32_t i = 0; ids && i < ids->len; i++)
    if (g_array_index (ids, uint32_t, i) == self->item.id)
      return i;
  return -1;
}

static AtkStateSet *
item_ref_state_set (AtkObject *object)
{
  const KilnItemAccessible *self = (KilnItemAccessible *) object;
  AtkStateType live[] = { ATK_STATE_ENABLED, ATK_STATE_SENSITIVE, ATK_STATE_VISIBLE,
                          ATK_STATE_SHOWING, ATK_STATE_FOCUSABLE, ATK_STATE_TRANSIENT };
  AtkStateSet *states = atk_state_set_new ();

  if (!self->owner)
    atk_state_set_add_state (states, ATK_STATE_DEFUNCT);
  else
    atk_state_set_add_states (states, live, G_N_ELEMENTS (live));
  if (self->owner && self->owner->focused == self->item.id)
    atk_state_set_add_state (states, ATK_STATE_FOCUSED);
  return states;
}

static void
kiln_item_accessible_class_init (KilnItemAccessibleClass *klass)
{
  klass->get_parent = item_get_parent;
  klass->get_index_in_parent = item_get_index_in_parent;
  klass->ref_state_set = item_ref_state_set;
}

static void
kiln_item_accessible_init (KilnItemAccessible *self)
{
}

static void
item_retire (gpointer data)
{
  ((KilnItemAccessible *) data)->owner = NULL;
  g_object_unref (data);
}

static AtkObject *
get_item (KilnCanvasAccessible *self, uint32_t id)
{
  KilnItemAccessible *child = g_hash_table_lookup (self->items, GUINT_TO_POINTER (id));
  KilnCanvas *canvas = get_canvas (self);

  if (!child)
    {
      child = g_object_new (kiln_item_accessible_get_type (), "accessible-role", ATK_ROLE_LIST_ITEM,
                            NULL);
      child->owner = self;
      child->item.id = id;
      KILN_CANVAS_GET_CLASS (canvas)->describe_item (canvas, &child->item);
      atk_object_set_name (ATK_OBJECT (child), child->item.name);
      g_clear_pointer (&child->item.name, g_free);
      g_hash_table_insert (self->items, GUINT_TO_POINTER (id), child);
    }
  return ATK_OBJECT (child);
}

void
kiln_canvas_accessible_reset (AtkObject *accessible)
{
  KilnCanvasAccessible *self = KILN_CANVAS_ACCESSIBLE (accessible);

  g_hash_table_remove_all (self->items);
  if (!self->ids)
    return;
  g_clear_pointer (&self->ids, g_array_unref);
  g_signal_emit_by_name (self, "visible-data-changed");
}

void
kiln_canvas_accessible_focus (AtkObject *accessible, uint32_t id)
{
  KilnCanvasAccessible *self = KILN_CANVAS_ACCESSIBLE (accessible);

  self->focused = id;
  g_hash_table_remove (self->items, GUINT_TO_POINTER (id));
  g_signal_emit_by_name (self, "active-descendant-changed", get_item (self, id));
}

static int
get_n_children (AtkObject *object)
{
  return get_ids (KILN_CANVAS_ACCESSIBLE (object))->len;
}

static AtkObject *
ref_child (AtkObject *object, int index)
{
  KilnCanvasAccessible *self = KILN_CANVAS_ACCESSIBLE (object);

  if (index < 0 || index >= get_n_children (object) || !get_canvas (self))
    return NULL;
  return g_object_ref (get_item (self, g_array_index (self->ids, uint32_t, index)));
}

static AtkStateSet *
ref_state_set (AtkObject *object)
{
  AtkStateSet *states =
      ATK_OBJECT_CLASS (kiln_canvas_accessible_parent_class)->ref_state_set (object);

  atk_state_set_add_state (states, ATK_STATE_MANAGES_DESCENDANTS);
  return states;
}

static void
initialize (AtkObject *object, gpointer widget)
{
  ATK_OBJECT_CLASS (kiln_canvas_accessible_parent_class)->initialize (object, widget);
  atk_object_set_role (object, ATK_ROLE_LIST);
}

static void
finalize (GObject *object)
{
  KilnCanvasAccessible *self = KILN_CANVAS_ACCESSIBLE (object);

  g_clear_pointer (&self->ids, g_array_unref);
  g_hash_table_unref (self->items);
  G_OBJECT_CLASS (kiln_canvas_accessible_parent_class)->finalize (object);
}

static void
kiln_canvas_accessible_class_init (KilnCanvasAccessibleClass *klass)
{
  AtkObjectClass *atk_class = ATK_OBJECT_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = finalize;
  atk_class->initialize = initialize;
  atk_class->get_n_children = get_n_children;
  atk_class->ref_child = ref_child;
  atk_class->ref_state_set = ref_state_set;
}

static void
kiln_canvas_accessible_init (KilnCanvasAccessible *self)
{
  self->items = g_hash_table_new_full (NULL, NULL, NULL, item_retire);
  self->focused = KILN_NONE;
}

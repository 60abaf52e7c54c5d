#include "proto/binding.h"

#include "formats/perf/features.h"
#include "proto/perf_data.pb-c.h"

static const ProtobufCFieldDescriptor *find_member(const ProtobufCMessageDescriptor *message,
						   const char *name, const char *suffix)
{
	g_autofree char *full_name = g_strconcat(name, suffix, NULL);

	return protobuf_c_message_descriptor_get_field_by_name(message, full_name);
}

static const ProtobufCFieldDescriptor *require_member(const ProtobufCMessageDescriptor *message,
						      const char *name, const char *suffix)
{
	const ProtobufCFieldDescriptor *member = find_member(message, name, suffix);

	if (!member)
		g_error("%s has no field %s%s", message->name, name, suffix);
	return member;
}

static bool is_32_bits(const ProtobufCFieldDescriptor *member)
{
	return member->type == PROTOBUF_C_TYPE_UINT32 || member->type == PROTOBUF_C_TYPE_BOOL;
}

static struct slot *add_slot(struct binding *binding, const ProtobufCFieldDescriptor *member,
			     enum slot_kind kind, size_t cell)
{
	bool own = member->id >= FIRST_OWN_FIELD;
	uint32_t index = member->id - own * FIRST_OWN_FIELD;

	g_assert(binding->slot_count < MAX_SLOTS && index < MAX_FIELD_NUMBERS);
	g_assert(!binding->slot_ids[own][index]);

	struct slot *slot = &binding->slots[binding->slot_count++];

	binding->slot_ids[own][index] = binding->slot_count;
	*slot = (struct slot){
		.kind = kind,
		.number = member->id,
		.cell = cell,
		.mask = is_32_bits(member) ? UINT32_MAX : UINT64_MAX,
		.name = member->name,
	};
	return slot;
}

static struct binding *binding_create_empty(const struct layout *layout,
					    const ProtobufCMessageDescriptor *message)
{
	struct binding *binding = g_new0(struct binding, 1);

	binding->layout = layout;
	binding->message = message;
	binding->quirk = shape_quirk(message->short_name);
	for (size_t i = 0; binding->quirk && i < MAX_EXTRAS && binding->quirk->extras[i]; i++) {
		const ProtobufCFieldDescriptor *member =
			require_member(message, binding->quirk->extras[i], "");
		enum slot_kind kind = member->type == PROTOBUF_C_TYPE_BYTES ? SLOT_BYTES : SLOT_NUMBER;

		add_slot(binding, member, kind, i)->is_extra = true;
	}
	return binding;
}

void binding_destroy(struct binding *binding)
{
	for (size_t i = 0; binding && i < binding->slot_count; i++)
		binding_destroy(binding->slots[i].inner);
	g_free(binding);
}

/* Follows all but the last step of a dotted path, adding the parts on the way, and finds that last field. */
static const ProtobufCFieldDescriptor *descend(struct binding **binding, const char *path)
{
	const char *dot = strchr(path, '.');

	if (!dot)
		return require_member((*binding)->message, path, "");

	g_autofree char *step = g_strndup(path, dot - path);
	const ProtobufCFieldDescriptor *member = require_member((*binding)->message, step, "");

	if (!binding_find(*binding, member->id)) {
		struct slot *part = add_slot(*binding, member, SLOT_PART, 0);

		part->inner = binding_create_empty((*binding)->layout, member->descriptor);
		part->keep_empty =
			member->descriptor == &perfconv__sample_info__descriptor; /* as quipper does */
	}
	*binding = binding_find(*binding, member->id)->inner;
	return descend(binding, dot + 1);
}

static void place_text(struct binding *binding, const ProtobufCFieldDescriptor *member, size_t cell)
{
	const ProtobufCFieldDescriptor *digest = find_member(binding->message, member->name, "_md5_prefix");

	g_assert(member->type == PROTOBUF_C_TYPE_STRING);
	add_slot(binding, member, SLOT_BYTES, cell);
	if (digest)
		add_slot(binding, digest, SLOT_DIGEST, cell);
}

static void place_group(struct binding *binding, const ProtobufCFieldDescriptor *member, size_t cell)
{
	const struct layout *rows = binding->layout->fields[cell].rows;

	if (member->type == PROTOBUF_C_TYPE_MESSAGE) {
		add_slot(binding, member, SLOT_ROWS, cell)->inner = binding_create(rows, member->descriptor);
		return;
	}

	struct slot *slot = add_slot(binding, member, SLOT_TEXT_ROWS, cell);

	g_assert(rows->field_count == 1);
	slot->inner = binding_create_empty(rows, binding->message);
	place_text(slot->inner, member, 0);
}

static void place(struct binding *binding, const char *path, size_t cell)
{
	const struct field *field = &binding->layout->fields[cell];
	const ProtobufCFieldDescriptor *member = descend(&binding, path);
	unsigned bits = field->kind == FIELD_BITS ? field->width : 8u * field->width;

	g_assert((member->label == PROTOBUF_C_LABEL_REPEATED) ==
		 (field->kind == FIELD_ARRAY || field->kind == FIELD_GROUP));
	g_assert(bits <= 32 || !is_32_bits(member));
	switch (field->kind) {
	case FIELD_DOUBLE:
		add_slot(binding, member, SLOT_DOUBLE, cell);
		break;
	case FIELD_TEXT:
		place_text(binding, member, cell);
		if (field->extent != EXTENT_FIXED ||
		    field->size > 0) /* Else the text is computed, not stored. */
			add_slot(binding, require_member(binding->message, member->name, "_original"),
				 SLOT_ORIGINAL, cell);
		break;
	case FIELD_BYTES:
	case FIELD_TAIL:
		g_assert(member->type == PROTOBUF_C_TYPE_BYTES);
		add_slot(binding, member, SLOT_BYTES, cell);
		break;
	case FIELD_ARRAY:
		add_slot(binding, member, SLOT_ARRAY, cell)->width = field->width;
		break;
	case FIELD_GROUP:
		place_group(binding, member, cell);
		break;
	default:
		add_slot(binding, member, SLOT_NUMBER, cell)->is_signed =
			field->kind == FIELD_SINT && is_32_bits(member);
	}
}

/* Places a field in `holder`, which is the message that `prefix` leads to. */
static void place_within(struct binding *binding, const char *prefix,
			 const ProtobufCMessageDescriptor *holder, size_t cell)
{
	const char *name = field_is_stored(&binding->layout->fields[cell])
				   ? shape_field_path(holder->short_name, binding->layout, cell)
				   : NULL;
	g_autofree char *path = name ? g_strconcat(prefix, name, NULL) : NULL;

	if (path)
		place(binding, path, cell);
}

struct binding *binding_create(const struct layout *layout, const ProtobufCMessageDescriptor *message)
{
	struct binding *binding = binding_create_empty(layout, message);

	for (size_t cell = 0; cell < layout->field_count; cell++)
		place_within(binding, "", message, cell);
	return binding;
}

struct binding *binding_create_for_attr(void)
{
	struct binding *binding = binding_create_empty(&attr_layout, &perfconv__perf_file_attr__descriptor);

	for (size_t cell = 0; cell < attr_layout.field_count; cell++)
		place_within(binding, "attr.", &perfconv__perf_event_attr__descriptor, cell);
	return binding;
}

struct binding *binding_create_for_feature(enum feature_id id)
{
	const struct layout *layout = feature_kind_of(id)->layout;
	struct binding *binding = binding_create_empty(layout, &perfconv__perf_data_proto__descriptor);
	g_autofree char *path = shape_feature_path(id);

	if (!path)
		return binding;

	struct binding *parent = binding;
	const ProtobufCFieldDescriptor *member = descend(&parent, path);
	g_autofree char *prefix = g_strconcat(path, ".", NULL);

	for (size_t cell = 0; cell < layout->field_count; cell++) {
		if (layout->fields[cell].kind == FIELD_TAIL)
			continue;
		if (member->label == PROTOBUF_C_LABEL_REPEATED) /* The feature is only a list. */
			place(binding, path, cell);
		else
			place_within(binding, prefix, member->descriptor, cell);
	}
	return binding;
}

uint64_t binding_slots_in_plan(const struct binding *binding, const struct plan *plan, size_t other_cell)
{
	uint64_t mask = 0;

	g_assert(binding->slot_count <= 64);
	for (size_t i = 0; i < binding->slot_count; i++) {
		const struct slot *slot = &binding->slots[i];

		if (slot->kind == SLOT_PART
			    ? binding_slots_in_plan(slot->inner, plan, other_cell) != 0
			    : slot->is_extra || slot->cell == other_cell || plan_includes(plan, slot->cell))
			mask |= BIT(i);
	}
	return mask;
}

const struct record_binding *record_bindings_get(struct record_bindings *bindings,
						 const struct record_kind *kind)
{
	struct record_binding *bound = &bindings->by_type[kind->type];

	if (G_UNLIKELY(!bound->binding)) {
		g_autofree char *name = shape_record_name(kind);
		const ProtobufCFieldDescriptor *member =
			require_member(&perfconv__perf_event__descriptor, name, "_event");

		*bound = (struct record_binding){ member->id,
						  binding_create(kind->layout, member->descriptor) };
	}
	return bound;
}

void record_bindings_deinit(struct record_bindings *bindings)
{
	for (size_t type = 0; type < RECORD_TYPE_LIMIT; type++)
		binding_destroy(bindings->by_type[type].binding);
}

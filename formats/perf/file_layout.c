/* Remembers the order of a file's sections and the gaps between them, so that it comes back byte for byte. */
#include "formats/perf/container.h"

void file_layout_store(struct recording *recording, const struct file_layout *layout)
{
	auto_arena arena = { 0 };
	struct row row = row_create(feature_kind_of(FEATURE_FILE_LAYOUT)->layout, &arena);

	row_set_number(row, "magic_version", layout->magic_version);
	row_set_number(row, "bitmap_word_size", layout->bitmap_word_size);
	row_set_number(row, "header_size", layout->header_size);
	row_set_number(row, "attr_size", layout->attr_size);
	row_set_group(row, "entries", layout->sections->len, &arena);
	for (size_t i = 0; i < layout->sections->len; i++) {
		const struct section *section = &g_array_index(layout->sections, struct section, i);
		struct row entry = row_group_item(row, "entries", i);

		row_set_number(entry, "kind", section->kind);
		row_set_number(entry, "number", section->number);
		row_set_number(entry, "placed", !section->unplaced);
		row_set_number(entry, "amount",
			       section->kind == SECTION_GAP ? section->size
			       : section->unplaced	    ? section->offset
							    : 0);
		row_set_bytes(entry, "bytes", section->bytes);
	}
	feature_encode(recording, FEATURE_FILE_LAYOUT, row, 0, NULL);
}

static void add_section(GArray *sections, enum section_kind kind, uint32_t number, bool unplaced)
{
	struct section section = { .kind = kind, .number = number, .unplaced = unplaced };

	g_array_append_val(sections, section);
}

static GArray *usual_sections(const struct recording *recording)
{
	GArray *sections = g_array_new(false, false, sizeof(struct section));

	for (size_t i = 0; i < recording->events->len; i++)
		add_section(sections, SECTION_IDS, i, false);
	add_section(sections, SECTION_ATTRS, 0, false);
	add_section(sections, SECTION_EVENT_TYPES, 0, !recording_has_feature(recording, FEATURE_EVENT_TYPES));
	add_section(sections, SECTION_DATA, 0, false);
	add_section(sections, SECTION_FEATURE_TABLE, 0, false);
	for (uint32_t id = 0; id < FEATURE_BIT_COUNT; id++)
		if (recording_has_feature(recording, id))
			add_section(sections, SECTION_FEATURE, id, false);
	return sections;
}

static bool section_is_empty(const struct recording *recording, const struct section *section)
{
	switch (section->kind) {
	case SECTION_IDS:
		return recording_event(recording, section->number)->ids->len == 0;
	case SECTION_ATTRS:
		return recording->events->len == 0;
	case SECTION_EVENT_TYPES:
		return !recording_has_feature(recording, FEATURE_EVENT_TYPES);
	case SECTION_FEATURE:
		return g_bytes_get_size(recording->features[section->number].body) == 0 &&
		       !(section->number == FEATURE_EVENT_DESC && recording->event_desc_derived);
	default:
		return false;
	}
}

static uint64_t section_key(const struct section *section)
{
	return (uint64_t)section->kind << 32 | section->number;
}

/* The stored layout may have come through a database or a protobuf, so it is checked like any input. */
static bool sections_fit(const struct recording *recording, const GArray *stored, const GArray *usual)
{
	g_autoptr(GHashTable) wanted = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
	enum section_kind previous = SECTION_GAP;
	uint64_t gap_bytes = 0;
	bool after_data = false;

	for (size_t i = 0; i < usual->len; i++) {
		uint64_t key = section_key(&g_array_index(usual, struct section, i));

		g_hash_table_add(wanted, g_memdup2(&key, sizeof(key)));
	}
	for (size_t i = 0; i < stored->len; i++) {
		const struct section *section = &g_array_index(stored, struct section, i);
		uint64_t key = section_key(section);

		if (section->kind == SECTION_GAP) {
			gap_bytes += MIN(section->size, MAX_SECTION_BYTES);
			if (gap_bytes >= MAX_SECTION_BYTES ||
			    (section->bytes.size && section->bytes.size != section->size))
				return false;
		} else if (!g_hash_table_remove(wanted, &key) ||
			   (section->unplaced && !section_is_empty(recording, section))) {
			return false;
		}
		if (section->kind != SECTION_GAP && section_is_empty(recording, section))
			continue;
		/* Nothing points at the feature table: it is found at the end of the records. */
		if ((section->kind == SECTION_FEATURE_TABLE) != (previous == SECTION_DATA))
			return false;
		/* Features that describe altered records are known only once those are written. */
		if (section->kind == SECTION_FEATURE && !after_data &&
		    (recording->altered || recording->compression))
			return false;
		after_data |= section->kind == SECTION_DATA;
		previous = section->kind;
	}
	return g_hash_table_size(wanted) == 0;
}

/* Replaces the usual layout by the stored one, if that fits. */
static void prefer_stored(const struct recording *recording, struct file_layout *layout)
{
	auto_arena arena = { 0 };
	struct row row;

	if (!feature_decode(recording, FEATURE_FILE_LAYOUT, &arena, &row, NULL))
		return;

	struct file_layout stored = { row_number(row, "magic_version"), row_number(row, "bitmap_word_size"),
				      row_number(row, "header_size"), row_number(row, "attr_size"),
				      g_array_new(false, false, sizeof(struct section)) };

	for (size_t i = 0; i < row_group_size(row, "entries"); i++) {
		struct row entry = row_group_item(row, "entries", i);
		struct section section = { row_number(entry, "kind"),	 row_number(entry, "number"),
					   row_number(entry, "amount"),	 row_number(entry, "amount"),
					   !row_number(entry, "placed"), row_bytes(entry, "bytes") };

		g_array_append_val(stored.sections, section);
	}

	bool has_features = g_array_index(layout->sections, struct section, layout->sections->len - 1).kind ==
			    SECTION_FEATURE;
	bool fits = (stored.bitmap_word_size == 4 || stored.bitmap_word_size == 8) &&
		    (stored.header_size >= FILE_HEADER_BYTES ||
		     (stored.header_size == OLD_FILE_HEADER_BYTES && !has_features)) &&
		    (stored.attr_size == layout->attr_size || recording->events->len == 0) &&
		    sections_fit(recording, stored.sections, layout->sections);

	file_layout_deinit(fits ? layout : &stored);
	if (fits)
		*layout = stored;
}

bool file_layout_for(const struct recording *recording, struct file_layout *layout, GError **error)
{
	size_t attr_bytes = MIN_ATTR_BYTES;

	for (size_t i = 0; i < recording->events->len; i++) {
		size_t size = g_bytes_get_size(recording_event(recording, i)->attr);

		if (i > 0 && size != attr_bytes)
			return fail(error, ERROR_UNSUPPORTED,
				    "the events' attrs differ in size, which only --mode pipe can hold");
		attr_bytes = size;
	}
	*layout = (struct file_layout){ 2, 8, FILE_HEADER_BYTES, attr_bytes + SECTION_POINTER_BYTES,
					usual_sections(recording) };
	prefer_stored(recording, layout);
	return true;
}

void recording_forget_unused_bytes(struct recording *recording)
{
	auto_arena arena = { 0 };
	struct row layout;

	recording_remove_feature(recording, FEATURE_STREAM_TAIL);
	if (!feature_decode(recording, FEATURE_FILE_LAYOUT, &arena, &layout, NULL))
		return;
	for (size_t i = 0; i < row_group_size(layout, "entries"); i++)
		row_set_bytes(row_group_item(layout, "entries", i), "bytes", (struct span){ 0 });
	feature_encode(recording, FEATURE_FILE_LAYOUT, layout, 0, NULL);
}

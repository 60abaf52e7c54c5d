#include "formats/perf/thread_map.h"

#include "formats/perf/codec.h"
#include "formats/perf/container.h"
#include "formats/perf/counters.h"

/* Maps are cut and joined as bytes, since a part may end inside an entry; thread_maps_layout names the
 * fields. */
enum {
	COUNT_BYTES = 8,
	TID_BYTES = 8,
	COMM_BYTES = 16,
	ENTRY_BYTES = TID_BYTES + COMM_BYTES,
};

struct map {
	uint64_t first_seq;
	uint64_t last_seq;
	uint16_t misc;
	uint64_t true_count; /* if it overflowed and says so; else 0 */
	bool overflowed;
	struct buffer body; /* room for the count, then the entries */
};

struct assembler {
	struct source source;
	GArray *maps;  /* struct map; one that is already a single sound record has no body */
	bool inserted; /* the first map has no record in the source, and goes before first_seq */
	size_t next_map;
	bool holding;
	struct record held; /* the record that the inserted map went before */
};

/* What a pass over the source tells about its maps. */
struct survey {
	struct assembler *assembler;
	struct codec *codec;
	struct diagnostics *diagnostics;
	bool big_endian;
	bool open;
	bool irregular;
	uint64_t stat_thread_count;
	uint64_t first_user_seq; /* of the first record that has to follow a map */
	struct interner indexed_tids;
};

static size_t entry_count(const struct map *map)
{
	return (map->body.size - COUNT_BYTES) / ENTRY_BYTES;
}

static uint8_t *entry_at(const struct map *map, size_t position)
{
	return map->body.data + COUNT_BYTES + position * ENTRY_BYTES;
}

static void append_entry(struct map *map, bool big_endian, uint64_t tid)
{
	buffer_append_uint(&map->body, TID_BYTES, big_endian, tid);
	buffer_append_zeros(&map->body, COMM_BYTES);
}

static struct map *add_map(struct assembler *assembler, uint64_t seq)
{
	struct map map = { .first_seq = seq, .last_seq = seq };

	buffer_append_zeros(&map.body, COUNT_BYTES);
	g_array_append_val(assembler->maps, map);
	return &g_array_index(assembler->maps, struct map, assembler->maps->len - 1);
}

static bool is_sound(struct span body, bool big_endian, uint64_t *count)
{
	*count = body.size >= COUNT_BYTES ? load_uint(body.data, COUNT_BYTES, big_endian) : 0;
	return body.size >= COUNT_BYTES && *count <= (body.size - COUNT_BYTES) / ENTRY_BYTES;
}

/* An unpatched perf keeps the true count, but cuts the record at its size modulo 64 KiB. */
static bool has_overflowed(struct span body, uint64_t count)
{
	return body.size == 0 || (count > THREAD_MAP_RECORD_ENTRIES && count <= MAX_GROUP_ROWS &&
				  (uint16_t)(COUNT_BYTES + count * ENTRY_BYTES) == body.size);
}

static bool survey_part(struct survey *survey, const struct record *record, GError **error)
{
	GArray *maps = survey->assembler->maps;
	bool more = record->misc & MISC_THREAD_MAP_MORE;
	uint64_t count;
	bool sound = is_sound(record->body, survey->big_endian, &count);

	if (!sound && (survey->open || !has_overflowed(record->body, count)))
		return !survey->open ||
		       fail_malformed(error, "record %" PRIu64 ": a part of the thread map is damaged",
				      record->seq);

	struct map *map = survey->open ? &g_array_index(maps, struct map, maps->len - 1)
				       : add_map(survey->assembler, record->seq);
	size_t entry_bytes =
		sound ? count * ENTRY_BYTES : record->body.size - MIN(record->body.size, COUNT_BYTES);

	if (more || survey->open)
		survey->irregular |= (more ? count != THREAD_MAP_RECORD_ENTRIES : count == 0) ||
				     record->seq > map->last_seq + 1 ||
				     record->body.size != COUNT_BYTES + entry_bytes;
	if (entry_bytes)
		buffer_append(&map->body, record->body.data + COUNT_BYTES, entry_bytes);
	/* The cut may leave a tid without all of its name, and half a name is a wrong one. */
	if (entry_bytes % ENTRY_BYTES) {
		map->body.size -= entry_bytes % ENTRY_BYTES - TID_BYTES;
		buffer_append_zeros(&map->body, COMM_BYTES);
	}
	map->last_seq = record->seq;
	map->misc = record->misc & ~MISC_THREAD_MAP_MORE;
	map->overflowed = !sound;
	map->true_count = sound ? 0 : count;
	survey->open = more && sound;
	return entry_count(map) <= MAX_GROUP_ROWS ||
	       fail(error, ERROR_LIMIT, "the thread map has more than %u entries", MAX_GROUP_ROWS);
}

static void survey_other(struct survey *survey, const struct record *record)
{
	struct row row;

	if (!survey->first_user_seq && (record->type == RECORD_CPU_MAP ||
					record->type == RECORD_STAT_CONFIG || record->type == RECORD_STAT))
		survey->first_user_seq = record->seq;
	if ((record->type != RECORD_STAT && record->type != RECORD_ID_INDEX) ||
	    !codec_decode(survey->codec, record, &row, NULL))
		return;
	if (record->type == RECORD_STAT) {
		survey->stat_thread_count =
			MAX(survey->stat_thread_count, row.cells[STAT_CELL_THREAD].number + 1);
		return;
	}
	for (size_t i = 0; i < row_group_size(row, "entries"); i++) {
		uint64_t tid = row_number(row_group_item(row, "entries", i), "tid");

		interner_add(&survey->indexed_tids, &tid, sizeof(tid));
	}
}

static uint64_t indexed_tid(const struct survey *survey, size_t position)
{
	return *(const uint64_t *)interner_key(&survey->indexed_tids, position + 1).data;
}

/* perf record opens its events thread by thread, so ID_INDEX lists the threads in the order of the map. */
static bool index_matches(const struct survey *survey, const struct map *map)
{
	size_t count = survey->indexed_tids.count;

	if (count <= THREAD_MAP_RECORD_ENTRIES || count > MAX_GROUP_ROWS ||
	    (map->true_count && count != map->true_count))
		return false;
	for (size_t i = 0; i < entry_count(map); i++)
		if (load_uint(entry_at(map, i), TID_BYTES, survey->big_endian) != indexed_tid(survey, i))
			return false;
	return true;
}

static bool rebuild_from_index(struct survey *survey, struct map *map, GError **error)
{
	struct source *source = survey->assembler->source.inner;
	struct record record;
	struct row comm;

	for (size_t i = entry_count(map); i < survey->indexed_tids.count; i++)
		append_entry(map, survey->big_endian, indexed_tid(survey, i));
	if (!source_rewind(source, PASS_SIDE_BAND, error))
		return false;
	while (source_next(source, &record, error)) {
		if (record.type != RECORD_COMM || !codec_decode(survey->codec, &record, &comm, NULL))
			continue;

		uint32_t found = interner_find_number(&survey->indexed_tids, row_number(comm, "tid"));
		g_autofree char *name = row_dup_original_text(comm, "comm");

		if (found && !entry_at(map, found - 1)[TID_BYTES])
			memcpy(entry_at(map, found - 1) + TID_BYTES, name, MIN(strlen(name), COMM_BYTES));
	}
	return !*error;
}

/* `needed` is how many entries the STAT records refer to. */
static bool repair(struct survey *survey, struct map *map, uint64_t needed, GError **error)
{
	const char *cause = survey->assembler->inserted
				    ? "perf wrote no thread map, as it overflowed its record"
			    : map->overflowed ? "the thread map overflowed its record"
					      : "the thread map lacks threads that have counts";
	size_t known = entry_count(map);

	if (!map->overflowed && known >= needed)
		return true;
	survey->assembler->source.recording->altered = true;
	if (map->overflowed && index_matches(survey, map)) {
		diagnostics_add(survey->diagnostics, "thread_map", 1,
				"%s; all %u threads were rebuilt from ID_INDEX and COMM", cause,
				survey->indexed_tids.count);
		return rebuild_from_index(survey, map, error);
	}
	needed = MAX(needed, map->true_count);
	if (needed > MAX_GROUP_ROWS)
		return fail(error, ERROR_LIMIT,
			    "a STAT record is for thread %" PRIu64 ", past the limit of %u", needed - 1,
			    MAX_GROUP_ROWS);
	for (size_t i = known; i < needed; i++)
		append_entry(map, survey->big_endian, UNKNOWN_TID);
	diagnostics_add(survey->diagnostics, "thread_map", 1,
			"%s; %zu of %zu threads are lost and marked unknown, but every count is kept", cause,
			entry_count(map) - known, entry_count(map));
	return true;
}

/* At exactly 2730 threads, and every 8192 more, the size wraps to 0 and perf writes nothing. */
static void insert_missing_map(struct survey *survey)
{
	struct assembler *assembler = survey->assembler;
	struct recording *recording = assembler->source.recording;
	uint16_t wrapped_size =
		RECORD_HEADER_BYTES + COUNT_BYTES + (uint64_t)survey->indexed_tids.count * ENTRY_BYTES;

	if (assembler->maps->len || !survey->first_user_seq ||
	    (!survey->stat_thread_count && wrapped_size != 0))
		return;
	assembler->inserted = true;
	add_map(assembler, survey->first_user_seq)->overflowed = true;
	for (size_t i = 0; i < recording->events->len; i++)
		recording_event(recording, i)->seq +=
			recording_event(recording, i)->seq >= survey->first_user_seq;
	for (size_t id = 0; id < FEATURE_ID_COUNT; id++)
		recording->features[id].seq += recording->features[id].seq >= survey->first_user_seq;
}

static bool run_survey(struct survey *survey, bool salvage, GError **error)
{
	struct assembler *assembler = survey->assembler;
	struct record record;

	if (!source_rewind(assembler->source.inner, PASS_COUNTS, error))
		return false;
	while (source_next(assembler->source.inner, &record, error))
		if (record.type != RECORD_THREAD_MAP)
			survey_other(survey, &record);
		else if (!survey_part(survey, &record, error))
			return false;
	if (*error)
		return false;
	if (survey->open && !salvage)
		return fail_malformed(
			error,
			"record %" PRIu64
			": the thread map continues, but its final record is missing" SALVAGE_HINT,
			g_array_index(assembler->maps, struct map, assembler->maps->len - 1).last_seq);
	diagnostics_add(survey->diagnostics, "thread_map", survey->open,
			"the final record of the thread map is missing; the entries before it were kept");
	diagnostics_add(survey->diagnostics, "thread_map", survey->irregular,
			"the thread map was split in an unusual way, and will be split afresh");
	assembler->source.recording->altered |= survey->open || survey->irregular;
	insert_missing_map(survey);
	for (size_t i = 0; i < assembler->maps->len; i++) {
		struct map *map = &g_array_index(assembler->maps, struct map, i);
		size_t stored_count = entry_count(map);

		/* As in perf, counts refer to the first map. */
		if (!repair(survey, map, i == 0 ? survey->stat_thread_count : 0, error))
			return false;
		store_uint(map->body.data, COUNT_BYTES, survey->big_endian, entry_count(map));
		if (map->first_seq == map->last_seq && !map->overflowed && !survey->open &&
		    stored_count == entry_count(map))
			buffer_deinit(&map->body);
	}
	return true;
}

static bool assembler_rewind(struct source *source, enum pass pass, GError **error)
{
	struct assembler *assembler = (struct assembler *)source;

	assembler->next_map = 0;
	assembler->holding = false;
	return source_rewind(source->inner, pass, error);
}

static bool assembler_next(struct source *source, struct record *record, GError **error)
{
	struct assembler *assembler = (struct assembler *)source;

	if (G_UNLIKELY(assembler->holding)) {
		assembler->holding = false;
		*record = assembler->held;
		return true;
	}
	while (source_next(source->inner, record, error)) {
		if (G_LIKELY(assembler->next_map == assembler->maps->len)) {
			record->seq += assembler->inserted;
			return true;
		}

		const struct map *map = &g_array_index(assembler->maps, struct map, assembler->next_map);

		if (record->seq < map->first_seq ||
		    (record->type != RECORD_THREAD_MAP && !assembler->inserted))
			return true;
		assembler->next_map += record->seq >= map->last_seq;
		if (assembler->inserted) {
			assembler->held = *record;
			assembler->held.seq++;
			assembler->holding = true;
		} else if (record->seq != map->first_seq) {
			continue;
		}
		if (map->body.data)
			*record = (struct record){ .seq = map->first_seq,
						   .type = RECORD_THREAD_MAP,
						   .misc = map->misc,
						   .body = buffer_span(&map->body) };
		return true;
	}
	return false;
}

static void assembler_destroy(struct source *source)
{
	struct assembler *assembler = (struct assembler *)source;

	for (size_t i = 0; i < assembler->maps->len; i++)
		buffer_deinit(&g_array_index(assembler->maps, struct map, i).body);
	g_array_unref(assembler->maps);
	g_free(assembler);
}

struct source *thread_maps_assemble(struct source *inner, bool salvage, struct diagnostics *diagnostics,
				    GError **error)
{
	static const struct source_ops ops = { .rewind = assembler_rewind,
					       .next = assembler_next,
					       .destroy = assembler_destroy };
	struct assembler *assembler = g_new0(struct assembler, 1);
	g_autoptr(Source) source = source_wrap(&assembler->source, &ops, inner);
	g_autoptr(Codec) codec = codec_create(inner->recording);
	struct survey survey = { .assembler = assembler,
				 .codec = codec,
				 .diagnostics = diagnostics,
				 .big_endian = inner->recording->big_endian };

	assembler->maps = g_array_new(false, false, sizeof(struct map));
	interner_init(&survey.indexed_tids, sizeof(uint64_t));

	bool surveyed = run_survey(&survey, salvage, error);

	interner_deinit(&survey.indexed_tids);
	return surveyed ? g_steal_pointer(&source) : NULL;
}

size_t thread_map_part_count(const struct record *map, bool big_endian)
{
	uint64_t count;

	return is_sound(map->body, big_endian, &count) && count > 0
		       ? (count - 1) / THREAD_MAP_RECORD_ENTRIES + 1
		       : 1;
}

struct record thread_map_part(const struct record *map, bool big_endian, size_t part, struct buffer *scratch)
{
	size_t part_count = thread_map_part_count(map, big_endian);
	struct record record = *map;

	if (part_count == 1)
		return record;

	size_t first = part * THREAD_MAP_RECORD_ENTRIES;
	size_t count =
		MIN(load_uint(map->body.data, COUNT_BYTES, big_endian) - first, THREAD_MAP_RECORD_ENTRIES);

	scratch->size = 0;
	buffer_append_uint(scratch, COUNT_BYTES, big_endian, count);
	buffer_append(scratch, map->body.data + COUNT_BYTES + first * ENTRY_BYTES, count * ENTRY_BYTES);
	record.body = buffer_span(scratch);
	record.misc =
		(map->misc & ~MISC_THREAD_MAP_MORE) | (part + 1 < part_count ? MISC_THREAD_MAP_MORE : 0);
	return record;
}

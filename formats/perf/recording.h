/* Everything about a recording except its records: the container's form, the events and the features. */
#pragma once

#include <sys/types.h>

#include "formats/layout/layout.h"
#include "formats/perf/abi.h"
#include "formats/util/interner.h"

#define MAX_EVENTS (1u << 16)

struct event {
	uint32_t index; /* in the recording */
	char *name;	/* valid UTF-8; a reader may leave it NULL, and the survey then names it */
	GBytes *attr;	/* perf_event_attr, in the recording's byte order: see attr_layout */
	GArray *ids;	/* uint64_t */
	uint64_t seq;	/* of its HEADER_ATTR record in a pipe stream, else 0 */
	uint16_t misc;	/* of that record */

	/* Its entry in EVENT_DESC, stored bytes, only where they do not follow from the above. Else NULL. */
	GBytes *desc_attr;
	GBytes *desc_ids;
	GBytes *desc_name;

	/* Copies from the attr, for code that runs per sample. */
	uint32_t type;
	uint64_t config;
	uint64_t sample_period; /* a frequency if `freq` */
	uint64_t sample_type;
	uint64_t read_format;
	uint64_t branch_sample_type;
	uint64_t sample_regs_user;
	uint64_t sample_regs_intr;
	bool freq;
	bool inherit;
	bool use_clockid;
	uint8_t precise_ip;
	bool sample_id_all;
	bool decodable;	      /* its samples have only fields that we know */
	bool branch_counters; /* some event of its group asks for them */
};

struct feature {
	GBytes *body;  /* NULL if the recording lacks the feature */
	uint64_t seq;  /* of its HEADER_FEATURE record in a pipe stream, else 0 */
	uint16_t misc; /* of that record */
};

/* What is known of the file that the recording was read from, for deciding which binaries to trust. */
struct origin {
	struct timespec written_at;
	bool is_stream; /* so written_at is merely when it was read, and must not reach an output */
	uid_t owner;
	uint64_t size_bytes;
	char *kallsyms_path; /* a copy made by --kcore, or NULL */
};

struct recording {
	bool big_endian;
	bool pipe_mode;
	uint32_t compression; /* 0, RECORD_COMPRESSED or RECORD_COMPRESSED2 */
	/*
	 * Records were edited, dropped or moved since perf wrote them. The perf.data writer then recomputes
	 * the AUXTRACE index and the sample time range.
	 */
	bool altered;
	bool threads_altered; /* in this conversion, some were renamed or removed */
	/* EVENT_DESC is made from the events on writing; its body holds only what follows the entries. */
	bool event_desc_derived;
	GPtrArray *events;
	struct feature features[FEATURE_ID_COUNT];
	struct origin origin;
	/* From the feature or from a record, whichever the survey found; NULL if there is none. */
	GBytes *tracing_data;

	/* Set by recording_prepare(). */
	bool uniform_samples; /* every event lays its samples out alike */
	struct interner sample_ids;
	GPtrArray *events_by_sample_id;
};

struct recording *recording_create(void);
/* For a stage that changes what the records before it are decoded by. */
struct recording *recording_copy(const struct recording *original);
void recording_destroy(struct recording *recording);

typedef struct recording Recording;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recording, recording_destroy)

/* Copies the attr; set the byte order first. Add the ids to the event that it returns. */
struct event *recording_add_event(struct recording *recording, struct span attr, GError **error);
/* Replaces the attr and the fields copied from it. */
bool event_set_attr(const struct recording *recording, struct event *event, struct span attr, GError **error);
/* The attr by name. It borrows from the event and the arena. */
struct row event_attr(const struct recording *recording, const struct event *event, struct arena *arena);
/* Appends the attr that a row of attr_layout describes; `flags` are plan_encode's. */
bool attr_encode(const struct recording *recording, struct row attr, unsigned flags, struct buffer *out,
		 GError **error);

/* A reader calls this once the events and features are in place. It indexes the events' ids. */
void recording_prepare(struct recording *recording);

static inline struct event *recording_event(const struct recording *recording, size_t index)
{
	return g_ptr_array_index(recording->events, index);
}

/* Makes `id` stand for the event, if it is not taken, without adding it to the event's list. */
void recording_index_id(struct recording *recording, uint64_t id, const struct event *event);

/* The event that owns a sample id, as perf decides: the only event, or the first for id 0. Else NULL. */
const struct event *recording_event_of_id(const struct recording *recording, uint64_t id);

static inline bool recording_has_feature(const struct recording *recording, enum feature_id id)
{
	return recording->features[id].body != NULL;
}

/* Copies the body. */
void recording_set_feature(struct recording *recording, enum feature_id id, struct span body);
void recording_remove_feature(struct recording *recording, enum feature_id id);

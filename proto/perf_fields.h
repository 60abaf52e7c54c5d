/* The fields that frame the records of perf_data.proto, which are read and written one at a time. */
#pragma once

enum {
	FORMAT_VERSION = 1,
	FIRST_OWN_FIELD = 1000, /* the numbers below are quipper's */
};

enum top_field {
	TOP_FILE_ATTRS = 1,
	TOP_EVENTS = 2,
	TOP_METADATA_MASK = 5,
	TOP_UINT32_METADATA = 8,
	TOP_UINT64_METADATA = 9,
	TOP_EVENT_TYPES = 10,
	TOP_FORMAT_VERSION = 1000,
	TOP_CONTAINER = 1001,
	TOP_FEATURES = 1002,
	TOP_OTHER_EVENTS = 1003,
	TOP_STREAM_HEADERS = 1004,
	TOP_RECORD_COUNT = 1005,
};

enum perf_event_field {
	PERF_EVENT_HEADER = 1,
	PERF_EVENT_FORK = 5,
	PERF_EVENT_TIMESTAMP = 10,
	PERF_EVENT_POSITION = 1000,
	PERF_EVENT_OPAQUE = 1001,
};

enum header_field {
	HEADER_TYPE = 1,
	HEADER_MISC,
	HEADER_SIZE,
};

enum opaque_field {
	OPAQUE_BODY = 1,
	OPAQUE_PAYLOAD,
};

enum {
	SAMPLE_EVENT_PROFILEME = 1002
};

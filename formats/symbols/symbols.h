/*
 * Names for code addresses. A locator finds the symbols of each mapped thing, and refuses any that are not
 * known to belong to what ran. A source then turns addresses in that one thing into frames.
 */
#pragma once

#include <sys/types.h>
#include <time.h>

#include "formats/util/bytes.h"

enum symbol_level {
	SYMBOLS_NONE,
	SYMBOLS_FUNCTIONS,
	SYMBOLS_LINES, /* functions, files, lines and inlined calls */
};

/* A path that was not given is NULL. */
struct symbol_options {
	enum symbol_level level;
	const char *symfs;
	const char *kallsyms;
	const char *vmlinux;
	const char *buildid_dir; /* NULL means ~/.debug */
	bool debuginfod;
};

/* The parts of a recording in which Android's simpleperf stores symbols. */
enum embedded_kind {
	EMBEDDED_FILE_FEATURE,	/* feature 128 */
	EMBEDDED_FILE2_FEATURE, /* feature 132 */
	EMBEDDED_KALLSYMS,	/* record 32769, joined if it was split */
	EMBEDDED_DSO,		/* record 32770 */
	EMBEDDED_SYMBOL,	/* record 32771 */
};

/* What the recording says about where it was made. Text that it lacks is NULL. */
struct recording_facts {
	const char *hostname;
	const char *kernel_release;
	struct span kernel_build_id; /* as binary_identity.build_id */
	/* The kernel map's name after "[kernel.kallsyms]", such as "_text", and its pgoff (0: hidden). */
	const char *kernel_reference_symbol;
	uint64_t kernel_reference_address;
	const char *kallsyms_copy;    /* the path of kcore_dir/kallsyms in a directory recording */
	struct timespec written_at;   /* the input's mtime; for a pipe, the time at which it ended */
	int64_t wall_clock_offset_ns; /* added to a recorded time, gives one since 1970; 0 if unknown */
	bool is_on_perf_clock;	      /* its times count from the boot */
	uid_t owner;		      /* of the input; for a pipe, the user */
};

enum binary_kind {
	BINARY_USER,   /* a mapped file */
	BINARY_VDSO,   /* "[vdso]" */
	BINARY_KERNEL, /* the host's kernel; a guest's has no symbols */
	BINARY_MODULE, /* `path` is a file or "[name]" */
	BINARY_JIT,    /* anonymous memory of `pid`, or a map that simpleperf marks with prot bit 0x4000 */
};

/* One mapped thing, as recorded. What the recording lacks is 0. */
struct binary_identity {
	enum binary_kind kind;
	const char *path;
	struct span build_id; /* Zeros that pad it to 20 bytes may be left on. All zeros means none. */
	uint64_t inode;
	uint64_t inode_generation;
	uint64_t mapped_by_ns;	 /* a recorded time at which it had been mapped */
	uint64_t last_mapped_ns; /* that of its last map, if the build id was only read when the recording
				    ended */
	uint32_t pid;		 /* BINARY_JIT only */
	bool is_32_bit;		 /* BINARY_VDSO only: it is mapped below 4 GiB */
	uint64_t map_start;	 /* BINARY_MODULE only */
	uint64_t map_pgoff;	 /* of the first executable map; only old simpleperf symbols need it */
};

/* Strings are NUL-terminated and never NULL, but need not be valid UTF-8. */
struct symbol_frame {
	const char *name;	 /* demangled, without parameters, as `perf report` prints it */
	const char *system_name; /* as in the binary */
	const char *file;	 /* "" if unknown */
	uint32_t line;		 /* 0 if unknown */
	uint32_t start_line;	 /* where the function is declared; 0 if unknown */
};

/* Copies both arguments. It touches no file yet. */
struct symbol_locator *symbol_locator_create(const struct symbol_options *options,
					     const struct recording_facts *facts);
/* Close its sources first. */
void symbol_locator_destroy(struct symbol_locator *locator);

typedef struct symbol_locator SymbolLocator;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SymbolLocator, symbol_locator_destroy)

/*
 * Hands over a feature's bytes or a record's body (what follows the 8-byte header), in file order and before
 * any source is opened. It copies what it keeps; after an error it keeps what came before the fault.
 */
bool symbol_locator_add_embedded(struct symbol_locator *locator, enum embedded_kind kind, struct span bytes,
				 GError **error);

/*
 * Finds the symbols of `binary`. Otherwise the error's message is a short reason and its cure, without the
 * path, meant for the summary: it is no reason to fail a conversion. Thread-safe. Opening is cheap, since
 * symbols are read at the first lookup, but holds up to three descriptors. It works at SYMBOLS_NONE too, for
 * unwinding.
 */
struct symbol_source *symbol_source_open(struct symbol_locator *locator, const struct binary_identity *binary,
					 GError **error);
void symbol_source_close(struct symbol_source *source);

typedef struct symbol_source SymbolSource;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SymbolSource, symbol_source_close)

/*
 * Lends the frames at `address` and returns their count, 0 if it has no name. The innermost comes first; all
 * but the last, which is the real function, are inlined calls. `address` is a file offset (ip - start +
 * pgoff) for BINARY_USER, ip - start for BINARY_VDSO, and the ip itself for the other kinds. The caller has
 * already moved a return address into its call.
 *
 * The array lasts until the next lookup. Its strings stay in place, unchanged, until the source is closed,
 * and a function's strings mostly keep their addresses from one lookup to the next, so the pointers make a
 * cheap cache key. Any order works, but rising addresses are fastest. One thread at a time may use a source;
 * different sources are independent.
 */
size_t symbol_source_lookup(struct symbol_source *source, uint64_t address,
			    const struct symbol_frame **frames);

/* The whole build id of the file that was found, or an empty span. It lasts as long as the source. */
struct span symbol_source_build_id(const struct symbol_source *source);

/* After lookups: a reason and cure, like that of a failed open, for the addresses that got no name. */
const char *symbol_source_gap_reason(const struct symbol_source *source);

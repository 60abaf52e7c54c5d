/* The rules that keep a wrong name out: unknown is better than wrong. */
#include "formats/symbols/trust.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "formats/symbols/file_search.h"

#define CURE_FOR_FILE "give the original with --symfs"

bool trust_vouched_file(const struct elf_file *file, struct span build_id, GError **error)
{
	return span_is_zero(build_id) || span_is_zero(file->build_id) ||
	       build_ids_match(build_id, file->build_id) ||
	       fail(error, ERROR_IO, "its build id is not the recorded one");
}

bool trust_host(const struct symbol_locator *locator)
{
	return !locator->facts.hostname || strcmp(locator->facts.hostname, locator->host.nodename) == 0;
}

enum {
	/* How far perf's clock may lag the raw one: from the start, and in parts of the time since the boot.
	 */
	CLOCK_LAG_NS = 100 * 1000 * 1000,
	CLOCK_DRIFT_DIVISOR = 5000,
};

static int64_t now_on(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return nanoseconds_of(now);
}

/*
 * The latest that a recorded time can be, since 1970. A copy of a recording is younger than what it
 * records, but the times inside it still tell. Taking those of an earlier boot for this one's only errs late.
 */
static int64_t wall_time_of(const struct symbol_locator *locator, uint64_t recorded_ns)
{
	const struct recording_facts *facts = &locator->facts;
	int64_t uptime = now_on(CLOCK_MONOTONIC_RAW);
	int64_t offset = facts->wall_clock_offset_ns;
	int64_t time;

	if (!offset && facts->is_on_perf_clock && facts->hostname &&
	    g_strcmp0(facts->kernel_release, locator->host.release) == 0)
		offset = now_on(CLOCK_REALTIME) - uptime + CLOCK_LAG_NS + uptime / CLOCK_DRIFT_DIVISOR;
	if (!offset || !recorded_ns || __builtin_add_overflow(recorded_ns, offset, &time))
		return INT64_MAX;
	return time;
}

/* Where the file system keeps no time of birth, the last write is the earliest time that is certain. */
static int64_t creation_time(const struct input_file *file)
{
	struct statx status;

	if (statx(file->fd, "", AT_EMPTY_PATH, STATX_BTIME, &status) != 0 || !(status.stx_mask & STATX_BTIME))
		return nanoseconds_of(file->status.st_mtim);
	return nanoseconds_of((struct timespec){ status.stx_btime.tv_sec, status.stx_btime.tv_nsec });
}

/* `perf inject --jit` writes these after the recording, and makes up the generation 1. */
static bool is_injected(const struct binary_identity *binary)
{
	return binary->inode_generation == 1 && strstr(binary->path, "/jitted-");
}

enum generation {
	GENERATION_UNKNOWN,
	GENERATION_SAME,
	GENERATION_OTHER,
};

static enum generation compare_generations(const struct binary_identity *binary, const struct elf_file *file)
{
	/* The request is declared for a long, but file systems store an int. */
	union {
		long declared;
		uint32_t stored;
	} generation = { 0 };

	if (!binary->inode_generation || is_injected(binary) ||
	    ioctl(file->input->fd, FS_IOC_GETVERSION, &generation) != 0)
		return GENERATION_UNKNOWN;
	return generation.stored == (uint32_t)binary->inode_generation ? GENERATION_SAME : GENERATION_OTHER;
}

/* A change after this time may have been made to what ran. */
static int64_t deadline_for(const struct symbol_locator *locator, const struct binary_identity *binary,
			    const struct elf_file *file, enum generation generation)
{
	int64_t written = nanoseconds_of(locator->facts.written_at);
	int64_t mapped = wall_time_of(locator, binary->mapped_by_ns);

	/* The very inode cannot have been mapped before it was made, so then the clocks or the times are off.
	 */
	if (is_injected(binary) || (generation == GENERATION_SAME && creation_time(file->input) > mapped))
		return written;
	return MIN(written, mapped);
}

/*
 * The ctime also reveals an overwrite that kept the mtime, as by `cp -p`. But every `perf record` moves the
 * ctime of the files that it hard-links into its cache. So it is excused if that link is there, and for the
 * system's own files, which package managers replace with new inodes.
 */
static bool has_changed(const struct symbol_locator *locator, const struct elf_file *file, int64_t deadline)
{
	const struct stat *status = &file->input->status;

	if (nanoseconds_of(status->st_mtim) > deadline)
		return true;
	if (nanoseconds_of(status->st_ctim) <= deadline || g_str_has_prefix(file->path, "/lib") ||
	    (g_str_has_prefix(file->path, "/usr/") && !g_str_has_prefix(file->path, "/usr/local/")))
		return false;

	g_autoptr(ElfFile) cached = search_cache(locator, file->build_id, "elf");

	return !cached || !is_same_file(status, &cached->input->status);
}

bool trust_recorded_id(const struct symbol_locator *locator, const struct binary_identity *binary,
		       GError **error)
{
	bool may_differ = binary->last_mapped_ns > binary->mapped_by_ns && trust_host(locator);
	g_autoptr(InputFile) file = may_differ ? input_file_open(binary->path, NULL) : NULL;

	if (!file || file->status.st_ino != binary->inode)
		return true;

	int64_t changed = nanoseconds_of(file->status.st_mtim);
	int64_t first = wall_time_of(locator, binary->mapped_by_ns);

	return changed <= first || creation_time(file) > first ||
	       changed > MIN(wall_time_of(locator, binary->last_mapped_ns),
			     nanoseconds_of(locator->facts.written_at)) ||
	       fail(error, ERROR_IO, "the file was overwritten between two runs; record with --buildid-mmap");
}

bool trust_file_in_place(const struct symbol_locator *locator, const struct binary_identity *binary,
			 const struct elf_file *file, GError **error)
{
	if (!span_is_zero(binary->build_id))
		return build_ids_match(binary->build_id, file->build_id) ||
		       fail(error, ERROR_IO,
			    "the file here has another build id; " CURE_FOR_FILE " or --buildid-dir");
	if (!trust_host(locator))
		return fail(error, ERROR_IO, "recorded on another host without a build id; " CURE_FOR_FILE);
	if (!binary->inode)
		return fail(error, ERROR_IO, "neither a build id nor an inode was recorded; " CURE_FOR_FILE);
	enum generation generation = compare_generations(binary, file);

	if (binary->inode != file->input->status.st_ino || generation == GENERATION_OTHER)
		return fail(error, ERROR_IO,
			    "the file was replaced and no build id was recorded; " CURE_FOR_FILE);
	if (has_changed(locator, file, deadline_for(locator, binary, file, generation)))
		return fail(
			error, ERROR_IO,
			"the file changed after the recording and no build id was recorded; " CURE_FOR_FILE);
	return true;
}

bool trust_jit_map(const struct symbol_locator *locator, const char *path, const struct input_file *file,
		   GError **error)
{
	struct stat entry;

	if (!locator->facts.hostname || !trust_host(locator))
		return fail(error, ERROR_IO, "not known to be from the recorded host");
	if (lstat(path, &entry) != 0 || !is_same_file(&entry, &file->status))
		return fail(error, ERROR_IO, "a symbolic link");
	if (file->status.st_uid != geteuid() && file->status.st_uid != locator->facts.owner)
		return fail(error, ERROR_IO, "owned by another user");
	if (creation_time(file) > nanoseconds_of(locator->facts.written_at))
		return fail(error, ERROR_IO, "created after the recording");
	return true;
}

bool trust_running_kernel(const struct symbol_locator *locator)
{
	const struct recording_facts *facts = &locator->facts;
	auto_buffer notes = { 0 };

	if (!span_is_zero(facts->kernel_build_id) && read_whole_file("/sys/kernel/notes", &notes, NULL))
		return build_ids_match(facts->kernel_build_id,
				       elf_notes_build_id(buffer_span(&notes), G_BYTE_ORDER == G_BIG_ENDIAN));
	return g_strcmp0(facts->kernel_release, locator->host.release) == 0;
}

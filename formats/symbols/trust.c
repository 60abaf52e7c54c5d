/* The rules that keep a wrong name out: unknown is better than wrong. */
#include "formats/symbols/trust.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "formats/symbols/file_search.h"

#define CURE_FOR_FILE "give the original with --symfs"

bool build_ids_match(struct span a, struct span b)
{
	for (size_t i = 0; i < RECORDED_BUILD_ID_BYTES; i++)
		if ((i < a.size ? a.data[i] : 0) != (i < b.size ? b.data[i] : 0))
			return false;
	return !span_is_zero(a);
}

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

static bool is_after_recording(const struct symbol_locator *locator, struct timespec time)
{
	struct timespec written = locator->facts.written_at;

	return time.tv_sec != written.tv_sec ? time.tv_sec > written.tv_sec : time.tv_nsec > written.tv_nsec;
}

static bool has_other_generation(const struct binary_identity *binary, const struct elf_file *file)
{
	/* The request is declared for a long, but file systems store an int. */
	union {
		long declared;
		uint32_t stored;
	} generation = { 0 };

	/* `perf inject --jit` makes up the generation 1. */
	if (!binary->inode_generation || (binary->inode_generation == 1 && strstr(binary->path, "/jitted-")))
		return false;
	return ioctl(file->input->fd, FS_IOC_GETVERSION, &generation) == 0 &&
	       generation.stored != (uint32_t)binary->inode_generation;
}

/*
 * The ctime also reveals an overwrite that kept the mtime, as by `cp -p`. But every `perf record` moves the
 * ctime of the files that it hard-links into its cache. So it is excused if that link is there, and for the
 * system's own files, which package managers replace with new inodes.
 */
static bool has_changed(const struct symbol_locator *locator, const struct elf_file *file)
{
	const struct stat *status = &file->input->status;

	if (is_after_recording(locator, status->st_mtim))
		return true;
	if (!is_after_recording(locator, status->st_ctim) || g_str_has_prefix(file->path, "/lib") ||
	    (g_str_has_prefix(file->path, "/usr/") && !g_str_has_prefix(file->path, "/usr/local/")))
		return false;

	g_autoptr(ElfFile) cached = search_cache(locator, file->build_id, "elf");

	return !cached || !is_same_file(status, &cached->input->status);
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
	if (binary->inode != file->input->status.st_ino || has_other_generation(binary, file))
		return fail(error, ERROR_IO,
			    "the file was replaced and no build id was recorded; " CURE_FOR_FILE);
	if (has_changed(locator, file))
		return fail(
			error, ERROR_IO,
			"the file changed after the recording and no build id was recorded; " CURE_FOR_FILE);
	return true;
}

/* Where the file system keeps no time of birth, the last write is the earliest time that is certain. */
static struct timespec creation_time(const struct input_file *file)
{
	struct statx status;

	if (statx(file->fd, "", AT_EMPTY_PATH, STATX_BTIME, &status) != 0 || !(status.stx_mask & STATX_BTIME))
		return file->status.st_mtim;
	return (struct timespec){ status.stx_btime.tv_sec, status.stx_btime.tv_nsec };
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
	if (is_after_recording(locator, creation_time(file)))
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

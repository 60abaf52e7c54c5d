#include "convert/cli/input.h"

#include <fcntl.h>
#include <unistd.h>

#include "convert/cli/foreign.h"
#include "convert/cli/spool.h"
#include "convert/options.h"
#include "formats/perf/directory.h"
#include "formats/perf/reader.h"
#include "proto/detect.h"
#include "proto/perf_proto.h"
#include "proto/pprof_reader.h"
#include "sql/reader.h"

struct input {
	char *path;	 /* of the bytes, which SQLite needs; NULL for standard input */
	char *directory; /* that may hold more parts of the recording */
	struct temporary *spool;
	struct input_file *file;
	struct span start;
};

static void input_deinit(struct input *input)
{
	g_free(input->path);
	g_free(input->directory);
	input_file_destroy(input->file);
	temporary_destroy(input->spool);
}

/* Takes over the descriptor of a regular file. */
static bool use_file(struct input *input, int fd, GError **error)
{
	input_file_destroy(input->file);
	input->file = input_file_adopt(fd, error);
	return input->file &&
	       input_file_view(input->file, 0, MIN(input->file->size_bytes, FOREIGN_PROBE_BYTES),
			       &input->start, error);
}

/* Every source is read more than once, so a pipe or a gzipped file is copied to a plain one first. */
static bool use_spool(struct input *input, int fd, GError **error)
{
	struct temporary *spool = spool_create(fd, error);

	if (!spool)
		return false;
	temporary_destroy(input->spool);
	input->spool = spool;
	g_free(input->path);
	input->path = g_strdup(spool->path);
	return use_file(input, dup(spool->fd), error);
}

static bool open_standard_input(struct input *input, GError **error)
{
	struct stat status;

	if (isatty(STDIN_FILENO))
		return fail(error, ERROR_IO, "is a terminal: give a file, or pipe a recording in");
	if (fstat(STDIN_FILENO, &status) == 0 && S_ISREG(status.st_mode) &&
	    lseek(STDIN_FILENO, 0, SEEK_CUR) == 0)
		return use_file(input, dup(STDIN_FILENO), error);
	return use_spool(input, STDIN_FILENO, error);
}

static bool open_path(struct input *input, const char *path, GError **error)
{
	g_autofree char *name = g_path_get_basename(path);
	struct stat status;

	if (stat(path, &status) != 0)
		return fail_errno(error, "cannot open");
	input->path =
		S_ISDIR(status.st_mode) ? g_build_filename(path, DIRECTORY_MAIN_FILE, NULL) : g_strdup(path);
	if (S_ISDIR(status.st_mode) && !g_file_test(input->path, G_FILE_TEST_IS_REGULAR))
		return fail(error, ERROR_UNSUPPORTED,
			    "is a directory, but not a recording: it has no file named data");
	if (S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode))
		return fail(error, ERROR_UNSUPPORTED, "is a device, not a recording");
	if (S_ISDIR(status.st_mode) || strcmp(name, DIRECTORY_MAIN_FILE) == 0)
		input->directory = g_path_get_dirname(input->path);

	int fd = open(input->path, O_RDONLY | O_CLOEXEC | O_NOCTTY);

	if (fd < 0)
		return fail_errno(error, "cannot open");
	if (!S_ISFIFO(status.st_mode))
		return use_file(input, fd, error);

	bool spooled = use_spool(input, fd, error);

	close(fd);
	return spooled;
}

static struct source *open_source(struct input *input, bool salvage, struct diagnostics *diagnostics,
				  GError **error)
{
	if (perf_has_magic(input->start))
		return perf_reader_open(g_steal_pointer(&input->file), input->directory, salvage, diagnostics,
					error);
	if (sql_has_magic(input->start)) {
		/* Closing any descriptor of the file later would drop SQLite's locks on it. */
		g_clear_pointer(&input->file, input_file_destroy);
		return sql_reader_open(input->path, error);
	}

	const char *foreign =
		foreign_describe(input->start); /* Detecting moves the window that it looks at. */

	switch (proto_detect(input->file)) {
	case PROTO_PERF_DATA:
		return proto_reader_open(g_steal_pointer(&input->file), diagnostics, error);
	case PROTO_PPROF:
		return pprof_reader_open(g_steal_pointer(&input->file), diagnostics, error);
	default:
		g_set_error(
			error, PERFCONV_ERROR, ERROR_UNSUPPORTED, "%s",
			foreign ?: "is not a perf.data recording, a perfconv database, a PerfDataProto or a pprof profile");
		return NULL;
	}
}

struct source *input_open(const char *path, bool salvage, struct diagnostics *diagnostics, GError **error)
{
	__attribute__((cleanup(input_deinit))) struct input input = { 0 };

	if (!(is_standard_stream(path) ? open_standard_input(&input, error) : open_path(&input, path, error)))
		return NULL;

	struct stat status = input.file->status;
	bool is_stream = input.spool != NULL;

	if (!input.spool && (spool_is_gzip(input.start) || (!input.path && sql_has_magic(input.start))) &&
	    !use_spool(&input, input.file->fd, error))
		return NULL;

	uint64_t size_bytes = input.file->size_bytes;
	struct source *source = open_source(&input, salvage, diagnostics, error);

	if (!source)
		return NULL;
	/* A database remembers when its recording was written. */
	if (source->recording->origin.written_at.tv_sec == 0) {
		source->recording->origin.written_at = status.st_mtim;
		source->recording->origin.is_stream = is_stream;
	}
	source->recording->origin.owner = status.st_uid;
	source->recording->origin.size_bytes = size_bytes;
	return source;
}

#include "convert/cli/output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "convert/cli/temporary.h"
#include "formats/perf/directory.h"
#include "formats/perf/reader.h"
#include "sql/reader.h"

enum delivery {
	DELIVER_BY_RENAME,
	DELIVER_IN_PLACE, /* into an empty file that someone may hold open */
	DELIVER_TO_STREAM,
};

struct output {
	const struct options *options;
	enum delivery delivery;
	char *path; /* with links resolved */
	bool replaces_database;
	int target_fd;		     /* unless it is renamed */
	struct temporary *temporary; /* NULL if the sink is the stream itself */
	struct sink sink;
	struct timespec modified_at; /* zero for the present */
};

static bool stat_input(const char *path, struct stat *status)
{
	return (is_standard_stream(path) ? fstat(STDIN_FILENO, status) : stat(path, status)) == 0;
}

static bool check_not_input(const struct output *output, const struct stat *target, GError **error)
{
	g_autofree char *directory = g_path_get_dirname(output->path);
	g_autofree char *name = g_path_get_basename(output->path);
	bool named_as_part = strcmp(name, DIRECTORY_MAIN_FILE) == 0 || directory_is_part_name(name);
	struct stat parent;
	struct stat input;

	for (size_t i = 0; S_ISREG(target->st_mode) && i < output->options->inputs->len; i++)
		if (stat_input(g_ptr_array_index(output->options->inputs, i), &input) &&
		    (is_same_file(&input, target) ||
		     (named_as_part && stat(directory, &parent) == 0 && is_same_file(&input, &parent))))
			return fail(error, ERROR_IO, "is also the input");
	return true;
}

/* SQLite locks a database that is in use, and for as long as it is open in WAL mode. */
static bool check_unlocked(const char *path, GError **error)
{
	g_autoptr(InputFile) file = input_file_open(path, NULL);
	struct flock lock = { .l_type = F_WRLCK, .l_whence = SEEK_SET };

	if (file && fcntl(file->fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK)
		return fail(error, ERROR_IO, "is locked by another program: close it there first");
	return true;
}

static bool check_replaceable(struct output *output, GError **error)
{
	g_autoptr(InputFile) file = input_file_open(output->path, NULL);
	struct span start = { 0 };

	if (file)
		input_file_view(file, 0, MIN(file->size_bytes, 16), &start, NULL);
	if (start.size == 16 && perf_has_magic(start) && output->options->format != FORMAT_PERF)
		return fail(error, ERROR_IO,
			    "is a perf.data recording, which even -f does not replace by another format; "
			    "are the input and the output swapped?");
	if (!output->options->force)
		return fail(error, ERROR_IO, "already exists; -f replaces it");
	output->replaces_database = sql_has_magic(start);
	return check_unlocked(output->path, error);
}

static bool choose_delivery(struct output *output, GError **error)
{
	struct stat target;

	if (is_standard_stream(output->options->output)) {
		output->delivery = DELIVER_TO_STREAM;
		output->target_fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
		if (output->target_fd < 0 || fstat(output->target_fd, &target) != 0)
			return fail_errno(error, "cannot write");
		return check_not_input(output, &target, error);
	}
	if (stat(output->path, &target) != 0)
		return errno == ENOENT || fail_errno(error, "cannot create");
	if (S_ISDIR(target.st_mode))
		return fail(error, ERROR_IO, "is a directory");
	if (!check_not_input(output, &target, error))
		return false;
	if (S_ISREG(target.st_mode) && target.st_size > 0) {
		char *resolved = realpath(output->path, NULL);

		if (!resolved)
			return fail_errno(error, "cannot replace");
		g_free(output->path);
		output->path = resolved;
		return check_replaceable(output, error);
	}
	output->delivery = S_ISREG(target.st_mode) ? DELIVER_IN_PLACE : DELIVER_TO_STREAM;
	output->target_fd = open(output->path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	return output->target_fd >= 0 || fail_errno(error, "cannot open");
}

struct output *output_open(const struct options *options, bool needs_file, GError **error)
{
	g_autoptr(Output) output = g_new(struct output, 1);

	*output = (struct output){ .options = options, .path = g_strdup(options->output), .target_fd = -1 };
	if (!choose_delivery(output, error))
		return NULL;
	if (output->delivery == DELIVER_TO_STREAM && isatty(output->target_fd)) {
		g_set_error(error, PERFCONV_ERROR, ERROR_IO, "is a terminal, and the output is binary");
		return NULL;
	}
	if (output->delivery != DELIVER_TO_STREAM || needs_file) {
		g_autofree char *directory =
			output->delivery == DELIVER_BY_RENAME ? g_path_get_dirname(output->path) : NULL;

		output->temporary = temporary_create(directory, error);
		if (!output->temporary)
			return NULL;
	}
	sink_init(&output->sink, output->temporary ? output->temporary->fd : output->target_fd);
	return g_steal_pointer(&output);
}

void output_destroy(struct output *output)
{
	if (!output)
		return;
	if (output->target_fd >= 0)
		close(output->target_fd);
	temporary_destroy(output->temporary);
	sink_deinit(&output->sink);
	g_free(output->path);
	g_free(output);
}

struct sink *output_sink(struct output *output)
{
	return &output->sink;
}

const char *output_build_path(const struct output *output)
{
	return output->temporary->path;
}

void output_set_time(struct output *output, struct timespec modified_at)
{
	output->modified_at = modified_at;
}

/* Only a file's owner may do this, and the output is right without it. */
static void apply_time(const struct output *output, int fd)
{
	if (output->modified_at.tv_sec > 0)
		futimens(fd, (struct timespec[]){ { .tv_nsec = UTIME_OMIT }, output->modified_at });
}

/* What one input allows its readers, given that the output belongs to `group`. */
static mode_t mode_allowed_by(const char *path, gid_t group)
{
	g_autofree char *inner = g_build_filename(path, DIRECTORY_MAIN_FILE, NULL);
	struct stat input;

	if (is_standard_stream(path) || stat(path, &input) != 0 || S_ISFIFO(input.st_mode))
		return 0;

	mode_t mode = input.st_mode;

	if (S_ISDIR(mode))
		mode &= mode_allowed_by(inner, group);
	/* Members of one group are others to the other file, so then only what everyone may do is safe. */
	if (input.st_gid != group)
		return (mode & S_IRGRP) && (mode & S_IROTH) ? S_IRGRP | S_IROTH : 0;
	return mode;
}

static bool limit_access(const struct output *output, int fd, GError **error)
{
	mode_t mask = umask(0);
	struct stat status;

	umask(mask);
	if (fstat(fd, &status) != 0)
		return fail_errno(error, "cannot inspect");

	mode_t mode = output->delivery == DELIVER_IN_PLACE ? status.st_mode & 0777 : 0666 & ~mask;

	for (size_t i = 0; i < output->options->inputs->len; i++)
		mode &= S_IRWXU |
			mode_allowed_by(g_ptr_array_index(output->options->inputs, i), status.st_gid);
	/* A temporary file is private already, also on a file system that has no modes to set. */
	return mode == (status.st_mode & 0777) || fchmod(fd, mode) == 0 ||
	       output->delivery == DELIVER_BY_RENAME ||
	       fail_errno(error, "cannot make it as private as the input");
}

static bool copy_to_target(struct output *output, GError **error)
{
	g_autoptr(InputFile) built = input_file_open(output->temporary->path, error);

	if (!built)
		return false;
	output->sink.fd = output->target_fd;
	for (uint64_t offset = 0; offset < built->size_bytes; offset += SINK_FLUSH_BYTES) {
		struct span bytes;

		if (!input_file_view(built, offset, MIN(built->size_bytes - offset, SINK_FLUSH_BYTES), &bytes,
				     error) ||
		    !sink_write(&output->sink, bytes, error))
			return false;
	}
	return sink_flush(&output->sink, error);
}

static bool fill_in_place(struct output *output, GError **error)
{
	if (!limit_access(output, output->target_fd, error))
		return false;
	if (copy_to_target(output, error)) {
		apply_time(output, output->target_fd);
		return true;
	}
	if (ftruncate(output->target_fd, 0) != 0)
		error_add_context(error, "it could not be emptied again");
	return false;
}

static bool rename_into_place(struct output *output, GError **error)
{
	struct stat status;

	if (!limit_access(output, output->temporary->fd, error) || !check_unlocked(output->path, error))
		return false;
	/* Some file systems report a failed write only when a descriptor is closed. */
	if (close(dup(output->temporary->fd)) != 0)
		return fail_errno(error, "cannot write");
	apply_time(output, output->temporary->fd);
	if (!output->options->force && lstat(output->path, &status) == 0)
		return fail(error, ERROR_IO, "already exists; -f replaces it");
	return rename(output->temporary->path, output->path) == 0 || fail_errno(error, "cannot create");
}

/* SQLite would apply an old journal to the new file. */
static void remove_journals(const struct output *output)
{
	static const char *const suffixes[] = { "-wal", "-shm", "-journal" };

	for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
		g_autofree char *path = g_strconcat(output->path, suffixes[i], NULL);

		unlink(path);
	}
}

bool output_commit(struct output *output, GError **error)
{
	sigset_t all;

	if (output->delivery == DELIVER_TO_STREAM)
		return (!output->temporary || copy_to_target(output, error)) &&
		       (close(g_steal_fd(&output->target_fd)) == 0 || fail_errno(error, "cannot write"));
	/* From here on the program finishes, rather than leave half a file or a stale journal. */
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, NULL);
	if (!(output->delivery == DELIVER_IN_PLACE ? fill_in_place(output, error)
						   : rename_into_place(output, error)))
		return false;
	if (output->replaces_database || output->options->format == FORMAT_SQLITE)
		remove_journals(output);
	return true;
}

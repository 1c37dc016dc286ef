#include "formats/perf/images.h"

#include <errno.h>
#include <limits.h>
#include <linux/fs.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/buffer.h"
#include "symbol/debug_file.h"

/* perf keeps this many hexadecimal digits of a build id; old versions pad shorter ones. */
enum { RECORDED_ID_DIGITS = 40 };
enum { MAX_READ_AHEAD = 16 };

/*
 * What the header says of a path. perf reads build ids when the recording ends, from whatever file
 * is then at the path, and lists the path once for each file that it saw samples in.
 */
struct listing {
	const char *build_id;
	uint32_t count;
	const struct image *first;
	bool has_several_files, was_mapped_before;
};

struct image *images_add(struct images *images, struct span path, enum module_kind kind,
			 const struct file_identity *identity, struct diag *diag)
{
	struct buffer key = { 0 };
	uint32_t id = 0;

	buffer_add(&key, path);
	buffer_add_char(&key, '\0');
	buffer_add(&key, BYTES_OF(*identity));
	buffer_add_char(&key, (char)kind);
	int is_new = buffer_check(&key, diag) < 0
			     ? -1
			     : strtab_add(&images->keys, buffer_span(&key), &id, diag);

	buffer_free(&key);
	if (is_new <= 0)
		return is_new < 0 ? NULL : images->all.at[id];
	struct image *image = arena_array(&images->arena, 1, sizeof *image, diag);

	if (!image)
		return NULL;
	*image = (struct image){ .path = strtab_get(&images->keys, id).ptr,
				 .kind = kind,
				 .identity = *identity };
	return vec_push(&images->all, image, diag) < 0 ? NULL : image;
}

struct image *images_add_generated(struct images *images, uint32_t pid, struct diag *diag)
{
	char path[sizeof "/tmp/perf-4294967295.map"];

	snprintf(path, sizeof path, "/tmp/perf-%" PRIu32 ".map", pid);
	return images_add(images, span_of(path), MODULE_JIT, &(struct file_identity){ 0 }, diag);
}

static struct listing *listing_of(const struct images *images, const struct image *image)
{
	uint32_t index = strtab_find(&images->paths_with_id, span_of(image->path));

	return index == NO_ID ? NULL : &images->listings.at[index];
}

/* The mappings that perf makes up for running processes have no generation. */
static bool are_different_files(const struct file_identity *a, const struct file_identity *b)
{
	return (a->inode && b->inode && a->inode != b->inode) ||
	       (a->generation && b->generation && a->generation != b->generation);
}

void images_note_mapping(struct images *images, struct image *image, uint64_t time)
{
	if (image->is_mapped)
		return;
	struct listing *listing = listing_of(images, image);

	image->is_mapped = true;
	image->mapped_time = time;
	if (!listing)
		return;
	if (!listing->first)
		listing->first = image;
	listing->has_several_files |=
		are_different_files(&listing->first->identity, &image->identity);
	listing->was_mapped_before |= time == 0;
}

int images_set_build_id(struct images *images, struct span path, struct span id, struct diag *diag)
{
	char *text = arena_array(&images->arena, BUILD_ID_TEXT_SIZE, 1, diag);
	uint32_t index;

	if (!text || strtab_add(&images->paths_with_id, path, &index, diag) < 0 ||
	    vec_resize(&images->listings, strtab_count(&images->paths_with_id), diag) < 0)
		return -1;
	build_id_format(text, id.ptr, id.len);
	images->listings.at[index].build_id = text;
	images->listings.at[index].count++;
	if (span_equal(path, SPAN(KERNEL_IMAGE_PATH)))
		build_id_format(images->kernel.build_id, id.ptr, id.len);
	return 0;
}

static bool is_same_build(const char *recorded, const char *actual)
{
	size_t length = strnlen(actual, RECORDED_ID_DIGITS);

	return length > 0 && strncmp(recorded, actual, length) == 0 &&
	       recorded[length + strspn(recorded + length, "0")] == '\0';
}

static int64_t nanoseconds(struct timespec time)
{
	return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

/* Linkers make a new file, often under the old inode number. */
static bool is_same_inode(const struct file_identity *recorded, int fd, const struct stat *status)
{
	long generation = 0;

	/* Overlay file systems show another device, and may use the high bits of the inode. */
	if (recorded->inode && (uint32_t)recorded->inode != (uint32_t)status->st_ino)
		return false;
	return !recorded->generation ||
	       status->st_dev != makedev(recorded->major, recorded->minor) ||
	       ioctl(fd, FS_IOC_GETVERSION, &generation) != 0 ||
	       (uint32_t)generation == (uint32_t)recorded->generation;
}

/* A moment, since 1970, by which the image had surely been mapped. */
static int64_t mapped_by(const struct images *images, const struct image *image)
{
	uint64_t last = images->last_sample_time;

	/* A copy of a recording was written faster than it was recorded, so its times say less. */
	if (image->mapped_time == 0 || last < image->mapped_time || images->started_ns <= 0 ||
	    images->recorded_ns < images->started_ns ||
	    last - image->mapped_time > (uint64_t)(images->recorded_ns - images->started_ns))
		return images->recorded_ns;
	return images->recorded_ns - (int64_t)(last - image->mapped_time);
}

/* Without a build id. cp keeps the inode, so the time counts too. */
static bool is_same_file(const struct images *images, const struct image *image, int fd)
{
	struct stat status;

	return fstat(fd, &status) == 0 && is_same_inode(&image->identity, fd, &status) &&
	       (images->recorded_ns == 0 ||
		nanoseconds(status.st_mtim) <= mapped_by(images, image));
}

static bool is_while_recording(const struct images *images, struct timespec time)
{
	return images->started_ns && nanoseconds(time) > images->started_ns &&
	       nanoseconds(time) <= images->recorded_ns;
}

/* Whether a file with the header's build id took the place of the one that was mapped. */
static bool is_successor(const struct images *images, const struct image *image,
			 const struct binary *binary)
{
	const struct listing *listing = listing_of(images, image);
	int fd = binary_file(binary)->fd;
	struct stat status;

	if (image->identity.build_id_size || !listing || image->path[0] != '/')
		return false;
	if (fstat(fd, &status) < 0)
		return true;
	if (is_same_inode(&image->identity, fd, &status))
		return is_while_recording(images, status.st_mtim) &&
		       nanoseconds(status.st_mtim) > mapped_by(images, image);
	/* Another inode is otherwise a copy, or the same build made again. */
	return listing->has_several_files || listing->count > 1U + listing->was_mapped_before ||
	       is_while_recording(images, status.st_mtim) ||
	       is_while_recording(images, status.st_ctim);
}

/* The kernel maps the same image into every 64-bit process, this one too. */
static struct binary *open_own_vdso(struct diag *why)
{
	const Elf64_Ehdr *header = (const void *)getauxval(AT_SYSINFO_EHDR);

	if (!header)
		return NULL;
	return binary_open_image("[vdso]", header,
				 header->e_shoff + (size_t)header->e_shnum * header->e_shentsize,
				 why);
}

void images_expect(struct images *images, struct image *image, uint64_t offset)
{
	if (!image->is_expected && !image->is_loaded && image->kind == MODULE_USER &&
	    image->path[0] == '/' && images->read_ahead_count < MAX_READ_AHEAD) {
		image->ahead = read_ahead_start(image->path, images->names_only);
		images->read_ahead_count++;
	}
	image->is_expected = true;
	read_ahead_expect(image->ahead, offset);
}

static struct binary *open_in_place(struct images *images, struct image *image,
				    const char *build_id, struct diag *why)
{
	bool is_vdso = strcmp(image->path, "[vdso]") == 0;
	struct binary *binary = (image->calls = read_ahead_finish(image->ahead)).binary;

	image->ahead = NULL;
	if (!binary)
		binary = is_vdso ? open_own_vdso(why) : binary_open(image->path, why);
	if (!binary)
		return NULL;
	if (build_id[0] && !is_same_build(build_id, binary_build_id(binary))) {
		diag_file(why, image->path, "not the build that was recorded (build id %s)",
			  build_id);
	} else if (build_id[0]) {
		if (!is_successor(images, image, binary))
			return binary;
		diag_file(why, image->path,
			  "replaced during the recording, which has only the last build's id "
			  "(perf record --buildid-mmap keeps each)");
	} else {
		if (is_vdso ? kernel_is_running(&images->kernel)
			    : is_same_file(images, image, binary_file(binary)->fd))
			return binary;
		diag_file(why, image->path,
			  "changed since it was recorded, and the recording has no build id for it "
			  "(perf record --buildid-mmap adds them)");
	}
	image->calls.binary = binary;
	calls_close(&image->calls);
	return NULL;
}

static struct binary *open_cached(const struct images *images, const struct image *image,
				  const char *build_id)
{
	struct diag ignored = { 0 };
	char path[PATH_MAX];

	if (!debug_file_cache_path(path, sizeof path, build_id,
				   image->path[0] == '[' ? "vdso" : "elf"))
		return NULL;
	struct binary *binary = binary_open(path, &ignored);

	if (binary && is_same_build(build_id, binary_build_id(binary)) &&
	    !is_successor(images, image, binary))
		return binary;
	binary_close(binary);
	return NULL;
}

static struct binary *find_binary(struct images *images, struct image *image, const char *build_id,
				  struct diag *diag)
{
	struct diag why = { 0 };

	if (image->kind != MODULE_USER ||
	    (image->path[0] != '/' && strcmp(image->path, "[vdso]") != 0))
		return NULL;
	struct binary *binary = open_in_place(images, image, build_id, &why);

	if (!binary)
		binary = open_cached(images, image, build_id);
	if (!binary && why.text[0])
		diag_warn(
			diag,
			"%s; its frames stay unnamed. Put the recorded file back, or record again",
			why.text);
	return binary;
}

/* Returns NULL if the map may be read. Maps outlive their processes, and pids come round again. */
static const char *fault_of_jit_map(const struct images *images, const struct image *image)
{
	struct stat status;

	if (stat(image->path, &status) < 0 || access(image->path, R_OK) < 0)
		return strerror(errno);
	if (!S_ISREG(status.st_mode))
		return "not a regular file";
	if (mapped_by(images, image) != images->recorded_ns &&
	    nanoseconds(status.st_mtim) < images->started_ns)
		return "older than the recording, so left by an earlier process";
	return NULL;
}

static int load_jit_map(struct images *images, struct image *image, struct diag *diag)
{
	const char *fault = fault_of_jit_map(images, image);
	struct input in;

	if (fault) {
		if (!images->warned_of_jit_map)
			diag_warn(
				diag,
				"%s: %s; generated code stays unnamed. Run node with --perf-basic-prof, "
				"mono with --jitmap, or java with -XX:+UnlockDiagnosticVMOptions "
				"-XX:+DumpPerfMapAtExit",
				image->path, fault);
		images->warned_of_jit_map = true;
		return 0;
	}
	if (input_open(&in, image->path, diag) < 0)
		return -1;
	int status = jit_map_read(&image->generated, &in, diag);

	input_close(&in);
	return status;
}

int images_load(struct images *images, struct image *image, struct diag *diag)
{
	char own_id[BUILD_ID_TEXT_SIZE];
	const char *build_id = own_id;
	struct module module = { .kind = image->kind };

	if (image->is_loaded)
		return 0;
	image->is_loaded = true;
	if (image->kind == MODULE_JIT && load_jit_map(images, image, diag) < 0)
		return -1;
	const struct listing *listing = listing_of(images, image);

	build_id_format(own_id, image->identity.build_id, image->identity.build_id_size);
	if (!own_id[0] && listing)
		build_id = listing->build_id;
	image->calls.binary = find_binary(images, image, build_id, diag);
	if (image->calls.binary && images->names_only)
		binary_omit_lines(image->calls.binary);
	if (image->calls.binary)
		build_id = binary_build_id(image->calls.binary);
	if (profile_add_string(images->profile, span_of(image->path), &module.path, diag) < 0 ||
	    profile_add_string(images->profile, span_of(build_id), &module.build_id, diag) < 0)
		return -1;
	return profile_add_module(images->profile, module, &image->module, diag);
}

void images_free(struct images *images)
{
	for (size_t i = 0; i < images->all.len; i++) {
		struct image *image = images->all.at[i];

		if (image->ahead)
			image->calls = read_ahead_finish(image->ahead);
		calls_close(&image->calls);
		jit_map_free(&image->generated);
		map_free(&image->sites);
	}
	kernel_free(&images->kernel);
	strtab_free(&images->keys);
	strtab_free(&images->paths_with_id);
	vec_free(&images->all);
	vec_free(&images->listings);
	arena_free(&images->arena);
}

#include "symbol/debug_sections.h"

#include <libdeflate.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#include "base/memory.h"
#include "base/threads.h"
#include "base/util.h"

/* ELFCOMPRESS_ZSTD, which older headers lack. */
enum { COMPRESS_ZSTD = 2 };
enum { WORTH_A_THREAD = 256 << 10, MAX_RATIO = 1 << 15, ALIGNMENT = 64 };

/* The largest comes first, so that a second thread takes the others meanwhile. */
static const char *const wanted[] = {
	".debug_info",	   ".debug_line",  ".debug_abbrev",	 ".debug_str",
	".debug_line_str", ".debug_addr",  ".debug_str_offsets", ".debug_rnglists",
	".debug_ranges",   ".debug_types", ".debug_frame",	 ".debug_aranges",
};

struct job {
	Elf_Scn *section; /* NULL if there is nothing to do */
	const char *packed;
	size_t packed_size, at, size;
	bool is_zstd, is_done;
};

struct work {
	struct job jobs[COUNT_OF(wanted)];
	char *memory;
	size_t size;
	atomic_size_t next;
};

static bool inflate_job(const struct job *job, char *to)
{
	if (job->is_zstd)
		return ZSTD_decompress(to, job->size, job->packed, job->packed_size) == job->size;
	struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
	bool done =
		inflater && libdeflate_zlib_decompress(inflater, job->packed, job->packed_size, to,
						       job->size, NULL) == LIBDEFLATE_SUCCESS;

	libdeflate_free_decompressor(inflater);
	return done;
}

static void *run_jobs(void *argument)
{
	struct work *work = argument;

	for (size_t i; (i = atomic_fetch_add(&work->next, 1)) < COUNT_OF(work->jobs);) {
		struct job *job = &work->jobs[i];

		job->is_done = job->section && inflate_job(job, work->memory + job->at);
	}
	return NULL;
}

static void plan_job(struct work *work, struct job *job, Elf *elf, Elf_Scn *section)
{
	size_t lead = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT);
	const Elf_Data *data = elf_getdata(section, NULL);
	GElf_Chdr header;

	if (job->section || !data || !gelf_getchdr(section, &header) || data->d_size < lead ||
	    header.ch_size / MAX_RATIO > data->d_size ||
	    (header.ch_type != ELFCOMPRESS_ZLIB && header.ch_type != COMPRESS_ZSTD))
		return;
	*job = (struct job){ .section = section,
			     .packed = (const char *)data->d_buf + lead,
			     .packed_size = data->d_size - lead,
			     .at = work->size,
			     .size = header.ch_size,
			     .is_zstd = header.ch_type == COMPRESS_ZSTD };
	work->size += (job->size / ALIGNMENT + 1) * ALIGNMENT;
}

/* Edits libelf's copy of the section headers, never the file. */
static void plan(struct work *work, const struct elf_file *file, bool with_lines)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_COMPRESSED))
			continue;
		const char *name = elf_file_section_name(file, &header);
		size_t i = 0;

		while (i < COUNT_OF(wanted) && strcmp(name, wanted[i]) != 0)
			i++;
		if (i < COUNT_OF(wanted) && (with_lines || strcmp(name, ".debug_line") != 0)) {
			plan_job(work, &work->jobs[i], file->elf, section);
		} else if (strncmp(name, ".debug_", strlen(".debug_")) == 0) {
			header.sh_type = SHT_NOBITS; /* which libdw passes over */
			gelf_update_shdr(section, &header);
		}
	}
}

static void install(const struct job *job, char *memory)
{
	Elf_Data *data = elf_getdata(job->section, NULL);
	GElf_Shdr header;

	if (!data || !gelf_getshdr(job->section, &header))
		return;
	header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
	if (!gelf_update_shdr(job->section, &header))
		return;
	data->d_buf = memory + job->at;
	data->d_size = job->size;
	data->d_type = ELF_T_BYTE;
}

Dwarf *debug_sections_open(void **memory, const struct elf_file *file, bool with_lines)
{
	struct work work = { 0 };
	struct helpers helper = { 0 };

	plan(&work, file, with_lines);
	*memory = work.memory =
		work.size > 0 ? memory_prefer_huge(malloc(work.size), work.size) : NULL;
	if (work.memory) {
		if (work.size >= WORTH_A_THREAD)
			helpers_start(&helper, run_jobs, &work);
		run_jobs(&work);
		helpers_join(&helper);
	}
	/* A section that failed stays as it was, for libdw to judge. */
	for (size_t i = 0; i < COUNT_OF(work.jobs); i++)
		if (work.jobs[i].is_done)
			install(&work.jobs[i], work.memory);
	return dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
}

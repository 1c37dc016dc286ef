#include "symbol/elf_file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void build_id_format(char text[BUILD_ID_TEXT_SIZE], const void *bytes, size_t size)
{
	text[0] = '\0';
	for (size_t i = 0; i < size && i < BUILD_ID_MAX_BYTES; i++)
		snprintf(text + 2 * i, 3, "%02x", ((const uint8_t *)bytes)[i]);
}

void build_id_from_notes(char text[BUILD_ID_TEXT_SIZE], const uint8_t *notes, size_t size)
{
	Elf64_Nhdr note;

	text[0] = '\0';
	for (uint64_t at = 0; at + sizeof(note) <= size;) {
		memcpy(&note, notes + at, sizeof(note));
		uint64_t name = at + sizeof(note);
		uint64_t value = name + ((note.n_namesz + UINT64_C(3)) & ~UINT64_C(3));

		at = value + ((note.n_descsz + UINT64_C(3)) & ~UINT64_C(3));
		if (at <= size && note.n_type == NT_GNU_BUILD_ID && note.n_namesz == 4 &&
		    memcmp(notes + name, "GNU", 4) == 0)
			build_id_format(text, notes + value, note.n_descsz);
	}
}

static const char *read_identity(struct elf_file *file)
{
	GElf_Ehdr header;
	const void *id;

	if (elf_kind(file->elf) != ELF_K_ELF || !gelf_getehdr(file->elf, &header))
		return "not an ELF file";
	if (header.e_type != ET_EXEC && header.e_type != ET_DYN && header.e_type != ET_REL)
		return "not a program or a shared library";
	file->machine = header.e_machine;
	file->image = (const uint8_t *)elf_rawfile(file->elf, &file->size);
	if (!file->image || header.e_shoff > file->size ||
	    (uint64_t)header.e_shnum * header.e_shentsize > file->size - header.e_shoff)
		return "the ELF file is cut short";
	ssize_t size = dwelf_elf_gnu_build_id(file->elf, &id);

	if (size > 0)
		build_id_format(file->build_id, id, (size_t)size);
	return NULL;
}

static const char *adopt(struct elf_file *file, Elf *elf)
{
	file->elf = elf;
	const char *fault = elf ? read_identity(file) : "not an ELF file";

	/* To libelf, a file that cannot be mapped looks like a short or foreign one. */
	if (fault && errno == ENOMEM)
		fault = "out of memory";
	if (fault && !elf && file->fd >= 0)
		close(file->fd);
	if (fault)
		elf_file_close(file);
	return fault;
}

const char *elf_file_open(struct elf_file *file, const char *path)
{
	struct stat status;

	*file = (struct elf_file){ .fd = -1 };
	/* Paths come from recordings, and merely opening a device or a FIFO has effects. */
	if (stat(path, &status) < 0)
		return strerror(errno);
	if (!S_ISREG(status.st_mode))
		return "not a regular file";
	file->fd = open(path, O_RDONLY | O_CLOEXEC);
	if (file->fd < 0)
		return strerror(errno);
	file->path = realpath(path, NULL);
	elf_version(EV_CURRENT);
	errno = 0;
	return adopt(file, elf_begin(file->fd, ELF_C_READ_MMAP, NULL));
}

const char *elf_file_open_image(struct elf_file *file, void *image, size_t size)
{
	*file = (struct elf_file){ .fd = -1 };
	elf_version(EV_CURRENT);
	errno = 0;
	return adopt(file, elf_memory(image, size));
}

void elf_file_close(struct elf_file *file)
{
	if (file->elf) {
		elf_end(file->elf);
		if (file->fd >= 0)
			close(file->fd);
	}
	free(file->path);
	*file = (struct elf_file){ .fd = -1 };
}

const char *elf_file_section_name(const struct elf_file *file, const GElf_Shdr *header)
{
	size_t names;
	const char *name = NULL;

	if (elf_getshdrstrndx(file->elf, &names) == 0)
		name = elf_strptr(file->elf, names, header->sh_name);
	return name ? name : "";
}

Elf_Scn *elf_file_section(const struct elf_file *file, const char *name)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS &&
		    strcmp(elf_file_section_name(file, &header), name) == 0)
			return section;
	return NULL;
}

bool elf_file_address(const struct elf_file *file, uint64_t offset, uint64_t *address)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz) {
			*address = offset - segment.p_offset + segment.p_vaddr;
			return true;
		}
	}
	return false;
}

const uint8_t *elf_file_bytes(const struct elf_file *file, uint64_t address, uint64_t size)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
		uint64_t inside = address - segment.p_vaddr, offset = segment.p_offset + inside;

		if (segment.p_type == PT_LOAD && inside < segment.p_filesz &&
		    size <= segment.p_filesz - inside && offset <= file->size &&
		    size <= file->size - offset)
			return file->image + offset;
	}
	return NULL;
}

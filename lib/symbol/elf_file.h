/* elf_file.h: one mapped ELF file: its identity, segments and sections. */
#ifndef CSG_SYMBOL_ELF_FILE_H
#define CSG_SYMBOL_ELF_FILE_H

#include <gelf.h>
#include <stdbool.h>
#include <stdint.h>

/* Build ids are compared and kept as lower-case hexadecimal text; "" is none. */
enum { BUILD_ID_MAX_BYTES = 64, BUILD_ID_TEXT_SIZE = 2 * BUILD_ID_MAX_BYTES + 1 };

struct elf_file {
	Elf *elf; /* NULL when closed */
	int fd;
	char *path; /* with symbolic links resolved; NULL for an image in memory */
	unsigned machine;
	const uint8_t *image;
	size_t size;
	char build_id[BUILD_ID_TEXT_SIZE];
};

void build_id_format(char text[BUILD_ID_TEXT_SIZE], const void *bytes, size_t size);
/* Reads the GNU build id from a run of ELF notes, the form in which the kernel gives its own. */
void build_id_from_notes(char text[BUILD_ID_TEXT_SIZE], const uint8_t *notes, size_t size);

/* Both return NULL, or else the reason, and then the file is closed. image is borrowed. */
const char *elf_file_open(struct elf_file *file, const char *path);
const char *elf_file_open_image(struct elf_file *file, void *image, size_t size);
/* Accepts a closed or zeroed file. */
void elf_file_close(struct elf_file *file);

/* The section of that name, if it has bytes in this file. */
Elf_Scn *elf_file_section(const struct elf_file *file, const char *name);
/* "" for a section without a name. */
const char *elf_file_section_name(const struct elf_file *file, const GElf_Shdr *header);
/* The link-time address at which a file offset is loaded. */
bool elf_file_address(const struct elf_file *file, uint64_t offset, uint64_t *address);
/* The loaded bytes at address, or NULL unless all size of them are in the file. */
const uint8_t *elf_file_bytes(const struct elf_file *file, uint64_t address, uint64_t size);

#endif

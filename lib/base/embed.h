/* embed.h: a file of the source tree as a string. The Makefile must name it as a prerequisite. */
#ifndef CSG_BASE_EMBED_H
#define CSG_BASE_EMBED_H

/* NOLINTBEGIN(bugprone-macro-parentheses): a declared name cannot stand in parentheses. */
#define EMBED(name, path)                                                                          \
	__asm__(".pushsection .rodata\n.globl " #name "\n.hidden " #name "\n" #name                \
		": .incbin \"" path "\"\n.byte 0\n.popsection");                                   \
	extern const char name[]
/* NOLINTEND(bugprone-macro-parentheses) */

#endif

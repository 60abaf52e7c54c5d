/* A function whose DWARF unit has no name and no addresses, only a line table. */
	.text
	.file 1 "script.js"
	.globl jitted
	.type jitted, %function
jitted:
	.loc 1 7
	nop
	.size jitted, . - jitted

	.section .debug_abbrev
	.byte 1, 0x11, 1 /* code 1: a compile unit with children */
	.byte 0x10, 0x06 /* DW_AT_stmt_list as 4 bytes */
	.byte 0, 0, 0

	.section .debug_info
	.4byte 12 /* length */
	.2byte 2  /* version */
	.4byte 0  /* abbreviations */
	.byte 8   /* address size */
	.byte 1
	.4byte 0

/* A jitdump with one function and its unwinding record, as a flat binary. */
        .data
        .long 0x4a695444, 1, 40, 62, 0, 1 /* magic, version, size, x86-64, padding, pid */
        .quad 0, 0

unwinding:
        .long 4, load - unwinding
        .quad 1, load - cie, 0, 0 /* time, size of the data, of its .eh_frame_hdr, and in memory */
cie:
        .long fde - cie - 4, 0
        .byte 1
        .asciz "zR"
        .byte 1, 0x78, 16, 1, 0x1b /* alignments, rip, relative addresses of 32 bits */
        .byte 0x0c, 7, 8, 0x90, 1  /* the frame address is rsp + 8, and rip is under it */
        .balign 8, 0
fde:
        .long end - fde - 4, . - cie
        .long cie - . - 8, 7 /* the code is just before .eh_frame, padded to 8 bytes */
        .byte 0
        .byte 0x44, 0x0e, 32 /* after 4 bytes, the frame address is rsp + 32 */
        .balign 8, 0
end:
        .quad 0

load:
        .long 0, last - load
        .quad 2
        .long 1, 1
        .quad 0x1000, 0x1000, 7, 1
        .asciz "generated"
        sub $24, %rsp
        call *%rax
        nop
last:

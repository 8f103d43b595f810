/* x86-64 functions that are never run. Tests make up their samples, from the labels. */
#define BEGIN(name) .type name, @function; .balign 16; name: .cfi_startproc
#define END(name) .cfi_endproc; .size name, . - name
#define SET_FRAME push %rbp; .cfi_def_cfa_offset 16; .cfi_offset rbp, -16; mov %rsp, %rbp; .cfi_def_cfa_register rbp
#define DROP_FRAME pop %rbp; .cfi_def_cfa rsp, 8

/* A frame of 32 bytes: two spare words, rbx and the return address. */
#define SAVER(name) \
  BEGIN (name); push %rbx; .cfi_def_cfa_offset 16; .cfi_offset rbx, -16; \
  sub $16, %rsp; .cfi_def_cfa_offset 32; call *%rax; in_##name: nop; END (name)

        .text
        .globl _start
BEGIN (_start)
        .cfi_undefined rip
        call *%rax
in_start:
        call direct
after_direct:
        call twice
after_twice:
        call by_pointer
after_by_pointer:
        call jumper
after_jumper:
        call via_forwarder
after_via_forwarder:
        call frameless_caller
after_frameless_caller:
        call undecided
after_undecided:
        call leaf
after_leaf:
        nop
END (_start)

SAVER (a)
SAVER (b)
SAVER (c)
SAVER (d)

BEGIN (leaf)
        nop
END (leaf)

BEGIN (framed)
        SET_FRAME
in_framed:
        DROP_FRAME
leaving_framed:
        ret
END (framed)

BEGIN (direct)
        SET_FRAME
        call framed
        call no_tables
after_no_tables:
        call relay
        call leaf
after_call_of_leaf:
        nop
END (direct)

BEGIN (twice)
        SET_FRAME
        call leaf
        call leaf
END (twice)

BEGIN (by_pointer)
        SET_FRAME
        call *%rbx
after_pointer:
        nop
END (by_pointer)

BEGIN (jumper)
        jmp direct
END (jumper)

BEGIN (undecided)
        test %eax, %eax
        jz.d32 twice
        jmp direct
END (undecided)

BEGIN (forwarder)
        jmp leaf
END (forwarder)

BEGIN (via_forwarder)
        SET_FRAME
        call forwarder
END (via_forwarder)

/* These two are like code that was built without frame pointers. */
BEGIN (relay)
        call framed
in_relay:
        nop
END (relay)

BEGIN (frameless_caller)
        SET_FRAME
        call relay
END (frameless_caller)

        .type no_tables, @function
no_tables:
        nop
        .size no_tables, . - no_tables

        .type framed_no_tables, @function
framed_no_tables:
        push %rbp
        mov %rsp, %rbp
in_framed_no_tables:
        nop
        .size framed_no_tables, . - framed_no_tables

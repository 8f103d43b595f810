/* A program for step-branches, with a loop of each shape. While %r15 is not zero, it gives the
 * made-up cycles of each branch. */
#define FUNCTION(name) .type name, @function; name:
#define END(name) .size name, . - name

        .text
        .globl _start
FUNCTION (_start)
        mov $40, %ebx
1:      call round
        dec %ebx
        jnz 1b
        mov $60, %eax
        xor %edi, %edi
        syscall
END (_start)

FUNCTION (round)
        call bottom_tested
        call after_bottom
        call entered_at_test
        call after_entered
        call top_tested
        call after_top
        call calling
        call after_calling
        call nested
        call after_nested
        test $3, %bl
        jnz 1f
        call example
1:      lea leaf(%rip), %rax
        call *%rax
        ret
END (round)

FUNCTION (bottom_tested)
        mov $8, %r15d
        mov $6, %ecx
1:      add %ecx, %edx
        nop
        dec %ecx
        jnz 1b
        xor %r15d, %r15d
        ret
END (bottom_tested)

FUNCTION (entered_at_test)
        xor %ecx, %ecx
        jmp 2f
1:      inc %ecx
2:      cmp $6, %ecx
        jl 1b
        ret
END (entered_at_test)

FUNCTION (top_tested)
        xor %ecx, %ecx
1:      cmp $6, %ecx
        jge 2f
        inc %ecx
        jmp 1b
2:      ret
END (top_tested)

FUNCTION (calling)
        mov $6, %ecx
1:      call leaf
        dec %ecx
        jnz 1b
        ret
END (calling)

FUNCTION (nested)
        mov $3, %esi
1:      mov $6, %ecx
2:      dec %ecx
        jnz 2b
        dec %esi
        jnz 1b
        ret
END (nested)

/* A branch of 24 cycles, then blocks of 6, 2 and 4 instructions that take 7, 24 and 13. */
FUNCTION (example)
        mov $24, %r15d
        jmp 1f
        ud2
1:      mov $7, %r15d
        .rept 4
        nop
        .endr
        jmp 2f
        ud2
2:      mov $24, %r15d
        jmp 3f
        ud2
3:      mov $13, %r15d
        nop
        nop
        jmp after_example
        ud2
END (example)

FUNCTION (after_example)
        xor %r15d, %r15d
        ret
END (after_example)

        .irp name, leaf, after_bottom, after_entered, after_top, after_calling, after_nested
FUNCTION (\name)
        nop
        ret
END (\name)
        .endr

        .section .note.GNU-stack, "", @progbits

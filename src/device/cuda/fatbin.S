/* The compiled kernels.cu, as read-only data. */
    .section .rodata
    .balign 16
    .global kassay_fatbin
    .hidden kassay_fatbin
kassay_fatbin:
    .incbin KASSAY_FATBIN
    .section .note.GNU-stack, "", %progbits
